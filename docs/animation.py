"""Film the README's animation from the real page: python -m docs.animation

Each picture is taken of a paused page, so the film is the same however fast the machine is.
"""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.support import chromium
from tests.support.server import Server
from tests.support.tab import Tab

FILM = Path(__file__).with_name("playground.webp")
FRAME_MS, HOLD_MS = 80, 1200
STEP = "count => { while (count--) document.querySelector('[data-command=step]').click() }"


def scenes(tab):
    """Yields how long each picture should stay."""

    def train(pictures, epochs_for):
        for picture in range(pictures):
            epoch = tab.epoch + epochs_for(picture)
            tab.page.evaluate(STEP, epochs_for(picture))
            tab.expect_text("#epoch", str(epoch))
            yield HOLD_MS if picture == pictures - 1 else FRAME_MS

    yield from train(30, lambda _: 10)
    tab.page.mouse.move(*tab.along(0.39))
    tab.page.mouse.down()
    for size, share in (5, 0.5), (6, 0.57), (7, 0.63), (8, 0.69):
        tab.page.mouse.move(*tab.along(share))
        tab.expect_sizes(f"2,{size},1")
        yield 4 * FRAME_MS if size < 8 else HOLD_MS
    tab.page.mouse.up()
    tab.page.mouse.move(0, 0)
    tab.page.evaluate("location.hash = 'data=spiral&layers=12,12&rate=0.02'")
    tab.expect_sizes("2,12,12,1")
    yield from train(32, lambda picture: 2 + picture // 2)


with Server("--port", "0").ready() as server, sync_playwright() as playwright:
    page = chromium.launch(playwright).new_page(viewport={"width": 1280, "height": 720})
    pictures, durations = [], []
    for duration in scenes(Tab(page, server.url, "stop=never")):
        expect(page.locator(".tooltip:visible")).to_have_count(0)
        pictures.append(Image.open(io.BytesIO(page.screenshot())))
        durations.append(duration)
    pictures[0].save(
        FILM, save_all=True, append_images=pictures[1:], duration=durations, quality=45
    )
