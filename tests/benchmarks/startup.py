"""From the command to a server that is ready, and from an address to a page that trains.

python -m tests.benchmarks.startup
"""

import subprocess
import tempfile
import time

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from tests.benchmarks.report import Report
from tests.support import chromium
from tests.support.server import COMMAND, Server
from tests.support.slow_link import slow_link

WATCH = """new MutationObserver((_, observer) => {
  if (!(Number(document.querySelector("#epoch")?.textContent) > 0)) return;
  window.trainingAt = performance.now();
  observer.disconnect();
}).observe(document, { childList: true, subtree: true });"""
PAINTED = "performance.getEntriesByName('first-contentful-paint')[0].startTime"


def visit(browser, url):
    """With an empty cache: the times of the first paint and of learning, and the requests."""
    with browser.new_context() as context:
        page, requests = context.new_page(), []
        for event in "request", "websocket":
            page.on(event, lambda each: requests.append(each.url))
        page.add_init_script(WATCH)
        page.goto(url, wait_until="commit")
        page.wait_for_function("() => window.trainingAt")
        times = page.evaluate(f"() => [{PAINTED}, trainingAt]")
        page.wait_for_selector("#network.js-plotly-plot")
        return *times, len(requests)


def cold_page(report):
    """Each figure is the median of five visits."""
    with Server("--port", "0").ready() as server, sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        painted, training, _ = np.median([visit(browser, server.url) for _ in range(5)], axis=0)
        report.at_most("first paint", painted, 300, " ms")
        report.at_most("training on screen", training, 2000, " ms")
        with slow_link(server.port, 0.15, 1.6e6) as url:
            _, training, requests = np.median([visit(browser, url) for _ in range(5)], axis=0)
        report.at_most("training on screen, at 1.6 Mbit/s and 150 ms", training, 2000, " ms")
        report.at_most("requests", requests, 12)


def main():
    report = Report()
    with tempfile.TemporaryDirectory() as cache:
        for name, target in ("first", 20), ("warm", 3):
            start = time.perf_counter()
            with Server("--port", "0", env={"NUMBA_CACHE_DIR": cache}).ready() as server:
                report.at_most(f"ready, {name} start", time.perf_counter() - start, target, " s")
                memory = psutil.Process(server.process.pid).memory_info().rss
                report.at_most(f"memory, {name} start", memory / 1e6, 300, " MB")
    cold_page(report)
    start = time.perf_counter()
    subprocess.run([*COMMAND, "--help"], check=True, capture_output=True)
    report.at_most("--help", 1000 * (time.perf_counter() - start), 300, " ms")
    report.finish()


if __name__ == "__main__":
    main()
