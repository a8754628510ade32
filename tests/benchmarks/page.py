"""The page in a real browser: frames drawn against the display's rate, and drag latency.

python -m tests.benchmarks.page
"""

import time
from functools import partial

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from playground import Network
from tests.benchmarks.report import Report, timed
from tests.support import chromium
from tests.support.examples import builtin
from tests.support.server import Server

SECONDS = 4
SHAPES = {"4,2": 90, "8,8,8,8,8,8": 70, "32,32": 50}

DISPLAY_RATE = """async () => {
  const next = () => new Promise(requestAnimationFrame);
  const start = await next();
  let end;
  for (let frame = 0; frame < 60; frame++) end = await next();
  return 60000 / (end - start);
}"""

# A frame counts if Plotly redrew the network in it and the epoch on screen moved on.
COUNT_FRAMES = """async (seconds) => {
  const next = () => new Promise(requestAnimationFrame);
  const epoch = () => Number(document.querySelector("#epoch").textContent);
  let redrawn = false, frames = 0;
  document.querySelector("#network").on("plotly_relayout", () => { redrawn = true; });
  const start = await next(), first = epoch();
  let now = start, last = first;
  while (now - start < seconds * 1000) {
    now = await next();
    if (redrawn && epoch() !== last) frames++;
    [redrawn, last] = [false, epoch()];
  }
  return [frames, last - first].map((count) => (count * 1000) / (now - start));
}"""

# From the pointer event to the end of the display frame that shows the new shape.
TIME_DRAGS = """() => {
  window.latencies = [];
  let movedAt;
  addEventListener("pointermove", (event) => { movedAt = event.timeStamp; }, true);
  new MutationObserver(() => {
    const since = movedAt;
    setTimeout(() => latencies.push(performance.now() - since));
  }).observe(document.querySelector("#network"), { attributeFilter: ["data-layer-sizes"] });
}"""


def open_training(browser, url, layers, more=""):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(f"{url}#data=xor-cloud&layers={layers}&stop=never&play=1{more}")
    page.wait_for_function("() => Number(document.querySelector('#epoch').textContent) > 60")
    page.wait_for_selector("#network.js-plotly-plot")
    return page


def drag_latencies(page):
    page.evaluate(TIME_DRAGS)
    slider = page.get_by_role("slider", name="Hidden layer 1 size")
    box = slider.bounding_box()
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] / 2, y)
    page.mouse.down()
    for share in [*np.linspace(0, 1, 21), *np.linspace(1, 0, 21)] * 2:
        page.mouse.move(box["x"] + share * box["width"], y)
        page.wait_for_function(
            "size => document.querySelector('#network').dataset.layerSizes.split(',')[1] === size",
            arg=slider.input_value(),
        )
        page.evaluate("() => new Promise((done) => setTimeout(done, 10))")
    page.mouse.up()
    return page.evaluate("latencies.slice(1)")


def python_speed(layers):
    rows = builtin("xor-cloud").train
    net = Network(2, 1, [int(each) for each in layers.split(",")], learning_rate=0.03)
    return 10_000 / min(timed(net.train, *rows, 10_000) for _ in range(3))


def until(page, act, condition):
    """Milliseconds from an action until the page meets a condition."""
    start = time.perf_counter()
    act()
    page.wait_for_function(condition)
    return 1000 * (time.perf_counter() - start)


def studies(report, browser, url):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(f"{url}#layers=2")
    page.get_by_role("tab", name="Many starts").click()
    train = page.get_by_role("button", name="Train them")
    train.hover()
    done = "() => document.querySelector('#starts-summary').textContent.includes('of 1000')"
    report.at_most("1,000 starts of 2-2-1", until(page, train.click, done), 1500, " ms")
    page.close()

    page = open_training(browser, url, "4,2", "&speed=1000")
    page.wait_for_function("() => Number(document.querySelector('#epoch').textContent) > 2000")
    box = page.locator("#curve").bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 30)
    page.mouse.down()
    times = []
    for x in range(70, 470, 20):
        changed = (
            f"() => document.querySelector('#epoch').textContent !== '{page.inner_text('#epoch')}'"
        )
        times.append(until(page, partial(page.mouse.move, box["x"] + x, box["y"] + 30), changed))
    page.mouse.up()
    report.at_most("scrub to redrawn page (p95)", np.percentile(times, 95), 100, " ms")
    drawn = "() => document.querySelector('#landscape .contour')"
    tab = page.get_by_role("tab", name="Landscape")
    report.at_most("the landscape of 4,2", until(page, tab.click, drawn), 1000, " ms")
    page.close()


def main():
    report = Report()
    with Server("--port", "0").ready() as server, sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        display = browser.new_page().evaluate(DISPLAY_RATE)
        print(f"The display refreshes {display:.0f} times a second.")
        for layers, target in SHAPES.items():
            for speed in "", "&speed=max":
                page = open_training(browser, server.url, layers, speed)
                frames, epochs = page.evaluate(COUNT_FRAMES, SECONDS)
                name = f"frames drawn, {layers} at {epochs:,.0f} epochs/s"
                report.at_least(name, 100 * frames / display, target, "%")
                page.close()
            share = 100 * epochs / python_speed(layers)
            report.at_least(f"epochs against Network.train, {layers}", share, 60, "%")
        for layers in [*SHAPES, "128,128"]:
            page = open_training(browser, server.url, layers, "&speed=max")
            p95 = np.percentile(drag_latencies(page), 95)
            report.at_most(f"drag to redrawn network, {layers} (p95)", p95, 100, " ms")
            page.close()
        page = open_training(browser, server.url, ",".join(["128"] * 12), "&speed=max")
        frames, epochs = page.evaluate(COUNT_FRAMES, SECONDS)
        report.at_least(f"frames a second, 12 x 128 at {epochs:.0f} epochs/s", frames, 20)
        page.close()
        studies(report, browser, server.url)
        memory = psutil.Process(server.process.pid).memory_info().rss
        report.at_most("server memory after all this", memory / 1e6, 300, " MB")
    report.finish()


if __name__ == "__main__":
    main()
