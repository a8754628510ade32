"""Marking a class and comparing six runs, through the command and the page.

python -m tests.benchmarks.teaching [SITE_FOLDER]
"""

import json
import random
import secrets
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import sync_playwright

from playground.lessons.hand_ins import hand_in_address, hand_in_file
from tests.benchmarks.page import DISPLAY_RATE, until
from tests.benchmarks.report import Report, timed
from tests.support import chromium
from tests.support.examples import play, run_at
from tests.support.server import Server
from tests.support.static_host import static_host
from tests.support.tab import Tab

STUDENTS = 300

# A frame counts if the epoch moved on and all six surfaces were painted in it.
COUNT_FRAMES = """async (seconds) => {
  const next = () => new Promise(requestAnimationFrame);
  const epoch = () => Number(document.querySelector("#epoch").textContent);
  const paint = CanvasRenderingContext2D.prototype.putImageData;
  let painted = 0, frames = 0, charts = 0;
  CanvasRenderingContext2D.prototype.putImageData = function (...given) {
    painted += this.canvas.closest(".contender") ? 1 : 0;
    return paint.apply(this, given);
  };
  document.querySelector("#comparison-curves").on("plotly_relayout", () => charts++);
  const start = await next(), first = epoch();
  let now = start, last = first;
  while (now - start < seconds * 1000) {
    now = await next();
    if (painted >= 6 && epoch() !== last) frames++;
    [painted, last] = [0, epoch()];
  }
  return [frames, charts, last - first].map((count) => (count * 1000) / (now - start));
}"""


def write_class(folder, seed):
    """Everyone has their own shape and seed. Each hands in both a file and a link."""
    chance, lines = random.Random(seed), ["Name,Link"]
    for number in range(STUDENTS):
        layers = ",".join(str(chance.randint(4, 32)) for _ in range(chance.randint(1, 3)))
        run = play(run_at(f"data=spiral&layers={layers}&seed={seed + number}"), 100)
        file = hand_in_file(run, name := f"Student {number}")
        (folder / f"{number}.nnp").write_bytes(file)
        lines.append(f"{name},https://class.example/#{hand_in_address(file, name)}")
    (folder / "replies.csv").write_text("\n".join(lines))
    return {"files": sorted(folder.glob("*.nnp")), "links": [folder / "replies.csv"]}


def command(report, kind, paths):
    line = [sys.executable, "-m", "playground", "mark", "smallest-spiral", "--json", *paths]
    assert len(json.loads(subprocess.check_output(line))) == STUDENTS
    seconds = timed(subprocess.check_output, line)
    report.at_most(f"playground mark, {STUDENTS} {kind}, from start to exit", seconds, 5, " s")


def marking(report, browser, url, kind, paths):
    tab = Tab(browser.new_page(), url, "lesson=smallest-spiral")
    tab.press("Lessons")
    tab.press("Mark hand-ins")
    chooser = tab.page.get_by_label("Hand-ins to mark")
    done = f"() => document.querySelector('#marks').tBodies[0].rows.length === {STUDENTS}"
    seconds = until(tab.page, lambda: chooser.set_input_files(paths), done) / 1000
    report.at_most(f"the page marks {STUDENTS} {kind}", seconds, 5, " s")
    tab.page.close()


def comparing(report, browser, url, fragment):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    rate = page.evaluate(DISPLAY_RATE)
    page.goto(f"{url}#layers=8,8&stop=never&play=1&{fragment}")
    page.wait_for_function("() => Number(document.querySelector('#epoch').textContent) > 300")
    page.wait_for_selector("#loading", state="hidden")
    page.wait_for_selector("#comparison-curves.js-plotly-plot")
    frames, charts, epochs = page.evaluate(COUNT_FRAMES, 4)
    report.at_least(fragment[:60], 100 * frames / rate, 70, "%")
    print(f"     {charts:.0f} charts and {epochs:,.0f} epochs a second")
    page.close()


def main():
    report, seed = Report(), secrets.randbelow(10**6)
    print(f"The class is made from seed {seed}.")
    with ExitStack() as stack:
        given = write_class(Path(stack.enter_context(tempfile.TemporaryDirectory())), seed)
        if len(sys.argv) > 1:
            url = stack.enter_context(static_host(Path(sys.argv[1]).resolve())).url
        else:
            for kind, paths in given.items():
                command(report, kind, paths)
            url = stack.enter_context(Server("--port", "0").ready()).url
        browser = chromium.launch(stack.enter_context(sync_playwright()))
        for kind, paths in given.items():
            marking(report, browser, url, kind, paths)
        for fragment in (
            "data=moons&compare=rate:0.001,0.003,0.01,0.03,0.1,0.3",
            "speed=max&data=spirals&compare=seed:1,2,3,4,5,6",
        ):
            comparing(report, browser, url, fragment)
    report.finish()


if __name__ == "__main__":
    main()
