"""Drives the workbench's page in the system's Chromium, as a user would. The benchmark uses it too."""

import os
import shutil
from urllib.parse import urlsplit

from playwright.sync_api import expect

LAPTOP = {"width": 1280, "height": 720}
PATIENCE_MS = 300_000  # a first run compiles the physics
_SOFTWARE_DRAWING = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing"]
# With no graphics card, drawing the scene takes most of a test's time.
NO_DRAWING = """
for (const call of ["clear", "drawArrays", "drawArraysInstanced", "drawElements", "drawElementsInstanced"])
  WebGL2RenderingContext.prototype[call] = () => {};
"""
# Not every 50 ms: the page cuts a wait of that length short.
_FEW_FRAMES = """
window.requestAnimationFrame = draw => setTimeout(() => draw(performance.now()), 60);
window.cancelAnimationFrame = clearTimeout.bind(window);
"""
_WATCH = """selector => {
  window.watcher?.disconnect();
  window.seen = [];
  window.watcher = new MutationObserver(() => {
    const node = document.querySelector(selector);
    if (node && node.textContent !== seen.at(-1)?.text)
      seen.push({text: node.textContent, bold: getComputedStyle(node).fontWeight > 500});
  });
  watcher.observe(document.body, {childList: true, subtree: true, characterData: true});
}"""


def chromium_path():
    names = (os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, filter(None, names))), None)


def launch(playwright):
    expect.set_options(timeout=PATIENCE_MS)
    return playwright.chromium.launch(executable_path=chromium_path(), args=_SOFTWARE_DRAWING)


class Tab:
    def __init__(self, browser, url, drawing=False):
        self.context = browser.new_context(viewport=LAPTOP)
        if not drawing:
            self.context.add_init_script(NO_DRAWING + _FEW_FRAMES)
        self.context.set_default_timeout(PATIENCE_MS)
        self.page, self.asked_for = self.context.new_page(), []
        self.context.on("request", lambda request: self.asked_for.append(request.url))
        self.page.on("websocket", lambda socket: self.asked_for.append(socket.url))
        self.page.on("console", self._note_blocked)
        self.page.goto(url)
        self.port = urlsplit(url).port

    def _note_blocked(self, message):
        if "Content Security Policy" in message.text:  # it was asked for, though the browser did not send it
            self.asked_for.append(message.text)

    def button(self, label):
        return self.page.get_by_role("button", name=label, exact=True)

    def press(self, label):
        self.button(label).click()

    def view(self, title):
        self.press(title)
        self.is_on(title)

    def is_on(self, title):
        expect(self.button(title)).to_have_css("color", "rgb(255, 255, 255)")

    def open_tab(self, label):
        self.page.get_by_role("tab", name=label, exact=True).click()

    def type_rules(self, options):
        self.type("Rule options", options)

    def field(self, label):
        return self.page.get_by_label(label, exact=True).and_(self.page.locator("input, textarea"))

    def type(self, label, value):
        self.field(label).fill(str(value))

    def type_keys(self, label, text):
        """Over what the field holds, a key at a time."""
        self.field(label).select_text()
        self.field(label).press_sequentially(text, delay=60)

    def choose(self, label, option):
        self.field(label).click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def upload(self, label, name, content):
        with self.page.expect_file_chooser() as chooser:
            self.press(label)
        chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})

    def download(self, label, folder):
        with self.page.expect_download() as download:
            self.press(label)
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def result(self, name):
        return self.page.locator(f".wb .{name}")

    def shows(self, name, text):
        expect(self.result(name)).to_contain_text(text)

    def watch(self, name):
        """From now on, `seen` holds each text and style that a result takes, however briefly."""
        self.page.evaluate(_WATCH, f".wb .{name}")

    def seen(self):
        return self.page.evaluate("window.seen")

    def wait_for(self, condition):
        for _ in range(PATIENCE_MS // 100):
            if condition():
                return
            self.page.wait_for_timeout(100)
        raise AssertionError("it never came about")

    def wait_until_idle(self):
        expect(self.result("busy")).to_have_count(0)

    def grab_x_arrow(self):
        """Press the mouse on the red arrow of a piece held over the middle of the scene; give its place."""
        self.press("Above")
        box = self.page.locator("canvas:visible").last.bounding_box()
        x, y = box["x"] + box["width"] / 2 + 70, box["y"] + box["height"] / 2
        for _ in range(60):  # until the camera has got there
            self.page.mouse.move(x, y)
            self.page.mouse.down()
            self.page.mouse.move(x + 1, y)
            self.page.wait_for_timeout(500)
            if float(self.field("x (mm)").input_value()):
                return x, y
            self.page.mouse.up()
            self.press("Above")
        raise AssertionError("the red arrow could not be dragged")
