"""Take the manual's pictures from the real page: python -m docs.screenshots [NAME ...]

Each run stops at a known epoch first, so a picture is the same however fast the machine is.
"""

import io
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.support import chromium
from tests.support.pictures import digit, draw_on_pad
from tests.support.server import Server
from tests.support.tab import Tab

FOLDER = Path(__file__).parent
VIEWPORT = {"width": 1280, "height": 720}
QUALITY = 70
SETTLE_MS = 800
PATIENCE_MS = 60_000

# Each scene arranges the page, and returns the selectors of the parts to keep.


def page(tab):
    tab.expect_state("learned")
    dismiss_callouts(tab)
    return [".screen"]


def steps(tab):
    for _ in range(2):
        tab.press("Next")
    tab.expect_text("#stage-subject", "Forward to the output")
    return ["[aria-label=Network]", ".studies"]


def compare(tab):
    expect(tab.status).to_contain_text("all stopped")
    return [".comparison"]


def diagnosis(tab):
    expect(tab.page.locator("#remedy")).to_be_visible()
    tab.expect_text("#epoch", "300")
    dismiss_callouts(tab)
    return [".screen"]


def starts(tab):
    tab.press("Train them")
    expect(tab.page.locator("#starts-summary")).to_contain_text("learned")
    expect(tab.page.locator("#starts-cancel")).to_be_hidden()
    return [".studies"]


def challenge(tab):
    expect(tab.page.locator("#standing")).to_contain_text("parameters")
    return ["#lesson"]


def preview(tab):
    tab.press("Your own data")
    tab.press("Iris")
    expect(tab.page.locator("#upload-adopt")).to_be_enabled()
    return ["dialog.upload"]


def pictures(tab):
    tab.expect_text("#epoch", "400")
    draw_on_pad(tab.page, digit(3))
    tab.expect_text("#answer", "3")
    return [".screen"]


SCENES = {
    page: "data=xor&play=1",
    steps: "data=xor&layers=2&tab=steps&numbers=1",
    compare: "data=circle&compare=layers:1,2,4&speed=max&stop=300&play=1",
    diagnosis: "data=xor&activation=linear&stop=300&play=1",
    starts: "data=xor&layers=2&tab=starts",
    challenge: "lesson=smallest-spiral",
    preview: "data=xor",
    pictures: "data=handwriting&speed=max&stop=400&play=1",
}


def dismiss_callouts(tab):
    for subject in "line", "square":
        tab.press(f"Got it: the {subject}")


def photograph(tab, selectors):
    """The smallest part of the screen that holds all of these elements."""
    tab.page.mouse.move(1, 1)
    tab.page.evaluate("document.activeElement.blur()")
    tab.page.wait_for_timeout(SETTLE_MS)
    boxes = [tab.page.locator(each).bounding_box() for each in selectors]
    edges = (
        min(box["x"] for box in boxes),
        min(box["y"] for box in boxes),
        max(box["x"] + box["width"] for box in boxes),
        max(box["y"] + box["height"] for box in boxes),
    )
    return Image.open(io.BytesIO(tab.page.screenshot())).crop(edges)


def main(names):
    scenes = {scene.__name__: scene for scene in SCENES}
    if unknown := [name for name in names if name not in scenes]:
        sys.exit(f"There is no picture named {unknown[0]}. Choose from {', '.join(scenes)}.")
    expect.set_options(timeout=PATIENCE_MS)
    with Server("--port", "0").ready() as server, sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        for name in names or scenes:
            scene = scenes[name]
            with browser.new_context(viewport=VIEWPORT) as context:
                # A comparison takes the place of the diagram, which a tab would wait for.
                tab = Tab(context.new_page(), server.url, SCENES[scene], waits=scene is not compare)
                picture = photograph(tab, scene(tab))
            picture.save(FOLDER / f"{name}.webp", quality=QUALITY, method=6)


if __name__ == "__main__":
    main(sys.argv[1:])
