"""A static site: how much a visit downloads, how soon it is live, and how fast it then is.

python -m tests.benchmarks.site [FOLDER]

With no folder it builds a site, which needs the site extra and npm.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.benchmarks import page as on_page
from tests.benchmarks.report import Report
from tests.benchmarks.startup import WATCH
from tests.support import chromium
from tests.support.server import COMMAND
from tests.support.slow_link import slow_link
from tests.support.static_host import static_host

WATCH_FOR_LIVE = """new MutationObserver((changes) => {
  const isLive = changes.some(({ target }) => target.id === "loading" && target.hidden);
  if (isLive) window.liveAt ??= performance.now();
}).observe(document, { attributeFilter: ["hidden"], subtree: true });"""


def visit(context, url):
    """Seconds until the page moves, and until it is live."""
    with context.new_page() as page:
        page.add_init_script(WATCH + WATCH_FOR_LIVE)
        page.goto(url, wait_until="commit")
        page.wait_for_function("() => window.liveAt && window.trainingAt", polling=250)
        page.wait_for_selector("#network.js-plotly-plot")
        return np.array(page.evaluate("[trainingAt, liveAt]")) / 1000


def visits(report, playwright, host):
    """Medians of three. Each has a profile, since a private window caches no large file."""
    firsts, laters = [], []
    with slow_link(host.port, 0.04, 10e6) as url:
        url += host.url.split("/", 3)[3]
        for _ in range(3):
            with tempfile.TemporaryDirectory() as profile:
                context = playwright.chromium.launch_persistent_context(
                    profile, executable_path=chromium.path(playwright)
                )
                host.sent.clear()
                firsts.append([*visit(context, url), sum(host.sent) / 1e6])
                laters.append(visit(context, url)[1])
                context.close()
    moving, live, megabytes = np.median(firsts, axis=0)
    report.at_most("first visit: downloaded", megabytes, 11, " MB")
    report.at_most("first visit at 10 Mbit/s and 40 ms: moving", moving, 2, " s")
    report.at_most("first visit at 10 Mbit/s and 40 ms: live", live, 13, " s")
    report.at_most("later visit: live", np.median(laters), 3, " s")


def speed(report, browser, url):
    display = browser.new_page().evaluate(on_page.DISPLAY_RATE)
    for layers, target in on_page.SHAPES.items():
        page = on_page.open_training(browser, url, layers, "&speed=max")
        # A browser optimises WebAssembly as it runs, so the first seconds are slower.
        _, at_first = page.evaluate(on_page.COUNT_FRAMES, 2)
        frames, epochs = page.evaluate(on_page.COUNT_FRAMES, on_page.SECONDS)
        name = f"frames drawn, {layers} at {epochs:,.0f} epochs/s ({at_first:,.0f} at first)"
        report.at_least(name, 100 * frames / display, target, "%")
        if layers == "4,2":
            name = "epochs against TensorFlow Playground's one a frame"
            report.at_least(name, epochs / display, 500, " times")
        p95 = np.percentile(on_page.drag_latencies(page), 95)
        report.at_most(f"drag to redrawn network, {layers} (p95)", p95, 100, " ms")
        page.close()
    on_page.studies(report, browser, url)


def main():
    report = Report()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(sys.argv[1] if sys.argv[1:] else f"{temporary}/site")
        if not sys.argv[1:]:
            subprocess.run([*COMMAND, "site", folder], check=True)
        with static_host(folder) as host, sync_playwright() as playwright:
            visits(report, playwright, host)
            speed(report, chromium.launch(playwright), host.url)
    report.finish()


if __name__ == "__main__":
    main()
