"""The browser's heap and DOM, and the server's memory, over a long play.

python -m tests.benchmarks.endurance [MINUTES]
"""

import sys

import psutil
from playwright.sync_api import sync_playwright

from tests.benchmarks.page import open_training
from tests.benchmarks.report import Report
from tests.support import chromium
from tests.support.server import Server


def main(minutes=10):
    report = Report()
    with Server("--port", "0").ready() as server, sync_playwright() as playwright:
        page = open_training(chromium.launch(playwright), server.url, "8,8", "&noise=20")
        tools = page.context.new_cdp_session(page)

        def sizes_after(seconds):
            page.wait_for_timeout(1000 * seconds)
            tools.send("HeapProfiler.collectGarbage")
            counters = tools.send("Memory.getDOMCounters")
            return {
                "heap, MB": tools.send("Runtime.getHeapUsage")["usedSize"] / 1e6,
                "DOM nodes": counters["nodes"],
                "listeners": counters["jsEventListeners"],
                "server, MB": psutil.Process(server.process.pid).memory_info().rss / 1e6,
            }

        early, late = sizes_after(30), sizes_after(60 * float(minutes))
    for name, before in early.items():
        growth = 100 * (late[name] / before - 1)
        report.at_most(f"{name}: {before:,.1f} to {late[name]:,.1f}", growth, 10, "%")
    report.finish()


if __name__ == "__main__":
    main(*sys.argv[1:])
