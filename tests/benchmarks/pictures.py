"""Pictures in a real browser: how soon they are learned, how well the pad reads, and how fast.

python -m tests.benchmarks.pictures [TABLE] [--site FOLDER]

TABLE is a table of 28 by 28 digits. Without it, the parts that need one are left out.
"""

import argparse
import itertools
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.benchmarks.page import DISPLAY_RATE, drag_latencies, until
from tests.benchmarks.report import Report
from tests.support import chromium
from tests.support.host import Page
from tests.support.pictures import PLACINGS, STROKES, draw_on_pad, placed
from tests.support.server import Server
from tests.support.static_host import static_host
from tests.support.tab import Tab

TEST_SCORE = (
    "parseFloat(document.querySelector('#scores tbody tr:nth-child(2)').cells[1].innerText)"
)

# An epoch takes several frames here, so a frame counts if the lines that Plotly drew have changed.
COUNT_FRAMES = """async (seconds) => {
  const next = () => new Promise(requestAnimationFrame);
  let redrawn = false, frames = 0;
  document.querySelector("#network").on("plotly_relayout", () => { redrawn = true; });
  const start = await next();
  let now = start;
  while (now - start < seconds * 1000) {
    now = await next();
    frames += redrawn;
    redrawn = false;
  }
  return (frames * 1000) / (now - start);
}"""

# From a pointer event to the end of the display frame that paints what the network then sees.
TIME_STROKES = """() => {
  window.latencies = [];
  let movedAt = null, last = "";
  addEventListener("pointerrawupdate", (it) => { if (it.buttons) movedAt = it.timeStamp; }, true);
  const context = document.querySelector(".seen canvas").getContext("2d");
  const put = context.putImageData.bind(context);
  context.putImageData = (image, ...place) => {
    put(image, ...place);
    const [since, now] = [movedAt, image.data.join()];
    if (since !== null && now !== last) {
      movedAt = null;
      setTimeout(() => latencies.push(performance.now() - since));
    }
    last = now;
  };
}"""


def stroke_latency(page):
    page.evaluate(TIME_STROKES)
    box = page.locator("#pad").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    for turn in np.linspace(
        1, 12, 60
    ):  # A widening spiral, so that every step changes the picture.
        across, down = 0.5 + turn / 26 * np.array([np.cos(turn), np.sin(turn)])
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
        page.wait_for_timeout(90)
    page.mouse.up()
    return np.percentile(page.evaluate("latencies"), 95)


def pad_score(tab, placing):
    right = []
    for name, drawings in STROKES["digits"].items():
        for drawing in drawings:
            tab.press("Clear")
            draw_on_pad(tab.page, placed(drawing, placing))
            tab.page.wait_for_timeout(80)
            right.append(tab.text("#answer") == name)
    return 100 * np.mean(right)


def doodle_score():
    """Every three of the six things, with five examples of each and the other five as the test."""
    right = []
    for names in itertools.combinations(STROKES["doodles"], 3):
        page = Page("data=doodles")
        for at, (label, name) in itertools.product(range(5), enumerate(names)):
            page.send("add-example", label=label, strokes=placed(STROKES["doodles"][name][at]))
        page.train(600)
        for label, name in enumerate(names):
            for drawing in STROKES["doodles"][name][5:]:
                page.send("sketch", strokes=placed(drawing, "off-centre"))
                right.append(page.parts["pad"]["answer"] == label)
    return 100 * np.mean(right)


def while_training(report, tab, name, display):
    tab.choose("Stop", "never")
    tab.press("Play")
    frames = tab.page.evaluate(COUNT_FRAMES, 4)
    report.at_least(f"frames drawn, {name}", 100 * frames / display, 70, "%")
    report.at_most(f"stroke to answer, training {name} (p95)", stroke_latency(tab.page), 50, " ms")
    p95 = np.percentile(drag_latencies(tab.page), 95)
    report.at_most(f"drag to redrawn network, {name} (p95)", p95, 150, " ms")
    tab.page.close()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("table", nargs="?")
    parser.add_argument("--site", type=Path)
    parser.add_argument("--quick", action="store_true", help="leave out the pad's accuracy")
    options, report = parser.parse_args(), Report()
    with ExitStack() as stack, sync_playwright() as playwright:
        host = (
            static_host(options.site.resolve()) if options.site else Server("--port", "0").ready()
        )
        url, browser = stack.enter_context(host).url, chromium.launch(playwright)
        display = browser.new_page().evaluate(DISPLAY_RATE)

        tab = Tab(browser.new_page(), url, "data=handwriting&speed=max")
        wait = until(tab.page, lambda: tab.press("Play"), f"() => {TEST_SCORE} >= 97")
        report.at_most("handwriting, from Play to 97% on the test", wait, 3000, " ms")
        tab.wait_for_epoch(400)
        report.at_least("and where it stops", tab.page.evaluate(TEST_SCORE), 97, "%")
        for placing in () if options.quick else PLACINGS:
            report.at_least(f"digits read, {placing}", pad_score(tab, placing), 90, "%")
        report.at_most("stroke to answer, paused (p95)", stroke_latency(tab.page), 50, " ms")
        while_training(report, tab, "64-64-10", display)

        for redraws in (False, True) if options.table else ():
            tab = Tab(browser.new_page(), url, "play=0")
            tab.page.get_by_label("A table or a saved network").set_input_files(options.table)
            tab.page.wait_for_selector("#upload-adopt:enabled")
            is_there = f"() => document.querySelector('#scores').rows[2] && {TEST_SCORE} >= 95"
            wait = until(tab.page, lambda tab=tab: tab.press("Train"), is_there)
            tab.wait_for_epoch(80)
            if redraws:
                tab.press("Redraw")
                tab.expect_sizes("784,64,8,64,784")
                tab.wait_for_epoch(20)
                tab.press("Pause")
            else:
                report.at_most("the table, from Train to 95% on the test", wait, 5000, " ms")
                report.at_least("and where it stops", tab.page.evaluate(TEST_SCORE), 95, "%")
                report.at_least("digits read, large", pad_score(tab, "large"), 90, "%")
            while_training(report, tab, "784-64-8-64-784" if redraws else "784-64-32-10", display)
    report.at_least("three doodles told apart", doodle_score(), 90, "%")
    report.finish()


if __name__ == "__main__":
    main()
