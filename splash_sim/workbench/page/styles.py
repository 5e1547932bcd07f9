"""The page's style sheet, and the little that it does in the browser."""

import json
from html import escape

# Viser's rows of buttons take no class and cannot be disabled, so each is styled by a mark before it.
BEFORE_A_ROW_THAT_LOCKS = '<b class="wb-locks" hidden></b>'
_REPEATED = ["Undo", "Back", "Next", "\u2212x", "+x", "\u2212y", "+y", "\u21ba", "\u21bb"]

_SCRIPT = """
if (!window.wbReady) {
  window.wbReady = true;
  // Only the browser knows that a click is the second of a pair. By then its button may mean more.
  window.addEventListener("click", event => {
    const button = event.target.closest("button");
    if (event.detail > 1 && button && !REPEATED.includes(button.textContent)) event.stopPropagation();
  }, true);
  // After a change, viser waits 50 ms, and then sends only the last of all the controls' changes.
  // A busy browser gets keys and clicks in a burst, so that wait ends with the event that began it.
  const later = window.setTimeout, deeds = ["input", "click", "keydown"];
  window.setTimeout = (job, ms, ...rest) =>
    ms === 50 && deeds.includes(window.event?.type) ? queueMicrotask(job) : later(job, ms, ...rest);
  // Viser gives a field of text no id, so its label would name nothing to a screen reader.
  const name = () => document.querySelectorAll("input, textarea").forEach(input => {
    const label = input.closest(".mantine-Flex-root")?.querySelector("label[for]");
    if (label && !label.control) input.id = label.htmlFor;
  });
  new MutationObserver(name).observe(document.body, {childList: true, subtree: true});
  name();
}
""".replace("REPEATED", json.dumps(_REPEATED))

_SHEET = """
.wb {font-size: 13px; line-height: 1.35; padding: 0 10px 6px; overflow-wrap: anywhere}
.wb p {margin: 0 0 4px; white-space: pre-wrap}
.wb .head {font-weight: 600; margin-top: 9px}
.wb .head:first-child {margin-top: 0}
.wb .note {color: #555; font-size: 12px}
.wb .figure {margin: 7px 0 0; line-height: 26px}
.wb .figure b {font-size: 19px}
.wb .figure b.provisional {font-size: 13px; font-weight: 400; font-style: italic; color: #555}
.wb .status {min-height: 22px}
.wb .error, .wb .busy, .wb .notice {padding: 2px 8px; border-radius: 4px; background: #E7F1FB}
.wb .status p {margin: 0}
.wb .error {background: #FDE7E7; color: #9B1111}
.wb .seat, .wb .part {padding: 2px 6px; margin-bottom: 3px; border-left: 4px solid #DDD}
.wb .seat p {margin: 0}
.wb .seat.turn {border-color: #0072B2; background: #E7F1FB}
.wb .part.met {border-color: #009E73}
.wb .part.missed, .wb .part.caution {border-color: #D55E00}
.wb .kind {display: inline-block; margin-right: 8px; font-size: 12px}
.wb i {display: inline-block; width: 9px; height: 9px; margin-right: 2px; border: 1px solid #555}
.wb img {width: 100%; border: 1px solid #BBB}
body:has(.wb .locked) div:has(> .wb-locks) + div {opacity: 0.4; pointer-events: none}
div:has(> .wb-views) + div div:has(> p > label) {display: none}
div:has(> .wb-views) + div div:has(> button) {gap: 3px !important}
div:has(> .wb-views) + div button {padding: 0 3px; height: 26px}
"""

# A script that is put into the page does not run, but a handler does.
STYLE = f'<style onload="{escape(_SCRIPT)}">{_SHEET}</style>'


def before_the_views(front: int) -> str:
    """The mark before the row of views, which picks out number `front`, from 0."""
    button = f"div:has(> .wb-views) + div button:nth-child({front + 1})"
    return f'<b class="wb-views" hidden></b><style>{button} {{background: #228BE6; color: #FFF}}</style>'
