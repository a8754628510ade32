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

WATCH = """new MutationObserver((_, observer) => {
  if (!(Number(document.querySelector("#epoch")?.textContent) > 0)) return;
  window.trainingAt = performance.now();
  observer.disconnect();
}).observe(document, { childList: true, subtree: true });"""
PAINTED = "performance.getEntriesByName('first-contentful-paint')[0].startTime"


def cold_page(report):
    """The median of five visits, each with an empty cache."""
    times = []
    with Server("--port", "0").ready() as server, sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        for _ in range(5):
            with browser.new_context() as context:
                page = context.new_page()
                page.add_init_script(WATCH)
                page.goto(server.url)
                page.wait_for_function("() => window.trainingAt")
                times.append(page.evaluate(f"() => [{PAINTED}, trainingAt]"))
    painted, training = np.median(times, axis=0)
    report.at_most("first paint", painted, 300, " ms")
    report.at_most("training on screen", training, 2000, " ms")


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
