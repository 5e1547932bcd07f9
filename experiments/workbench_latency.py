"""How long the workbench's margin and odds take to follow a drag, on a boxed tower of ten.

python -m experiments.workbench_latency  # from the project's folder, on a quiet machine; about a minute

Times are taken in Chromium, from the pointer's move to the change of the number in the page. They include
drawing the scene with no graphics card, unless --no-drawing is given. Each move interrupts the finer odds of
the one before.
"""

import argparse
import statistics
import sys
from dataclasses import replace

from playwright.sync_api import sync_playwright

import splash_sim
from tests.workbench.browser import NO_DRAWING, PATIENCE_MS, Tab, launch

TOWER = "plate large_cube plate large_cube octagonal_prism plate large_cube plate octagonal_prism plate"
TARGETS_S = {"margin": 0.1, "odds": 1.0}
WARM_UP_MOVES = 6

# After each move: the time to a new margin, and to the first odds after they were blanked.
STOPWATCH = """() => {
  const text = name => document.querySelector(`.wb .${name}`).textContent;
  addEventListener("pointermove", event => {
    window.lap = {start: event.timeStamp, before: text("margin")};
  }, true);
  new MutationObserver(() => {
    const lap = window.lap;
    if (!lap) return;
    const seconds = (performance.now() - lap.start) / 1000;
    if (text("margin") !== lap.before && text("margin").endsWith("mm")) lap.margin ??= seconds;
    if (!text("odds").endsWith("%")) lap.blanked = true;
    else if (lap.blanked) lap.odds ??= seconds;
  }).observe(document.body, {childList: true, subtree: true, characterData: true});
}"""


def boxed_tower() -> splash_sim.Tower:
    pieces, tower = splash_sim.load_pieces(), splash_sim.Tower()
    for number, name in enumerate(TOWER.split()):
        tower = splash_sim.stacked(tower, splash_sim.Placement(replace(pieces.piece(name), id=str(number))))
    return tower


def laps(tab: Tab, moves: int, drawing: bool) -> list[dict[str, float]]:
    tab.shows("odds", "%")
    x, y = tab.grab_x_arrow()
    tab.page.evaluate(STOPWATCH)
    if not drawing:
        tab.page.evaluate(f"() => {{{NO_DRAWING}}}")
    found = []
    for move in range(WARM_UP_MOVES + moves):
        tab.page.mouse.move(x + 8 * (1 + move % WARM_UP_MOVES), y)
        tab.page.wait_for_function(
            "() => window.lap?.margin && window.lap?.odds", timeout=PATIENCE_MS, polling=50
        )
        found.append(tab.page.evaluate("window.lap") | {"x_mm": float(tab.field("x (mm)").input_value())})
    return found[WARM_UP_MOVES:]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=30)
    parser.add_argument("--no-drawing", action="store_true", help="leave out what a graphics card would do")
    options = parser.parse_args()
    moves = options.moves
    with splash_sim.open_workbench(tower=boxed_tower()) as bench, sync_playwright() as playwright:
        found = laps(Tab(launch(playwright), bench.url, drawing=True), moves, not options.no_drawing)
    places = [lap["x_mm"] for lap in found]
    print(f"{moves} moves of a large cube, {min(places):.1f} to {max(places):.1f} mm off centre\n")
    print("| Follows | Median, s | Fastest | Slowest | Target |\n|---|---|---|---|---|")
    missed = False
    for name, target in TARGETS_S.items():
        times = [lap[name] for lap in found]
        print(f"| {name} | {statistics.median(times):.3f} | {min(times):.3f} | {max(times):.3f} | {target} |")
        missed |= statistics.median(times) > target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
