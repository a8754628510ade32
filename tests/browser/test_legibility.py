"""No text in any view is cut off or lies over other text, on a phone, a laptop or a projector."""

import time
from pathlib import Path

import pytest

from tests.support.pictures import digit, draw_on_pad
from tests.support.tables import fruit, write

FAULTS = (Path(__file__).parents[1] / "support/legibility.js").read_text("utf-8").rstrip(";\n")
FONTS = {
    "light": ("Liberation Sans, Arial", "Liberation Serif, Times New Roman"),
    "dark": ("DejaVu Sans, Verdana", "DejaVu Serif, Verdana"),  # About the widest fallbacks.
}
SET_FONTS = """([sans, serif]) => {
  document.documentElement.style.fontFamily = sans;
  document.documentElement.style.setProperty("--serif", serif);
}"""
FRAME = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
SIX_BY_SIX = ",".join(f"{row:06b}" for row in range(64))


class Viewer:
    def __init__(self, tab):
        self.tab, self.page, self.faults, self.schemes = tab, tab.page, {}, list(FONTS)

    def go(self, fragment, sizes):
        self.page.evaluate("fragment => { location.hash = fragment }", fragment)
        self.tab.expect_sizes(sizes)

    def view(self, name):
        self.page.get_by_role("tab", name=name).click()

    def check(self, name, selector="body"):
        """A figure is redrawn a few frames after a change, so a fault has to last to count."""
        self.page.wait_for_selector(selector)
        self.schemes.reverse()
        for scheme in self.schemes:
            self.page.evaluate(SET_FONTS, FONTS[scheme])
            self.page.emulate_media(color_scheme=scheme)
            end, found = time.monotonic() + 5, True
            while found and time.monotonic() < end:
                self.page.evaluate(FRAME)
                found = self.page.evaluate(FAULTS)
            if found:
                self.faults[name, scheme] = found


@pytest.fixture(
    params=[(390, 720), (1280, 720), (1920, 1080)], ids=["phone", "laptop", "projector"]
)
def viewer(request, open_tab):
    width, height = request.param
    size = {"width": width, "height": height}
    return Viewer(open_tab("speed=max&play=1", viewport=size, has_touch=width < 700))


@pytest.mark.server_only
@pytest.mark.long
def test_every_view_is_legible(viewer, tmp_path):
    tab, page, check = viewer.tab, viewer.page, viewer.check
    is_phone = page.viewport_size["width"] < 700
    page.get_by_text("All the words").click()
    check("the opening", "#invitation")
    for name in "Share", "Export", "Present", "Lessons", "Compare":
        tab.press(name)
        check(name, "dialog[open]")
        page.keyboard.press("Escape")
    viewer.view("Hidden space")
    check("hidden space", ".beside .printed span")
    viewer.view("Landscape")
    check("landscape", "#landscape .colorbar")
    viewer.view("Many starts")
    tab.choose("Starts", "20")
    tab.choose("Epochs for each", "300")
    tab.press("Train them")
    check("many starts", "#starts-summary:has-text('of 20')")
    tab.press("Size against rate")
    check("size against rate", "#starts-summary:has-text('of 960')")

    viewer.go("data=spiral&l2=0.01&dropout=0.2", "2,32,32,1")
    viewer.view("Step by step")
    for _ in range(8):
        tab.press("Next")
    check("an update", "#stage-lines li:has-text('new weight')")
    tab.press("Fill the screen with this view")
    check("the working, large", ".studies.filling")
    page.keyboard.press("Escape")
    viewer.view("Loss")
    if is_phone:
        tab.press("Settings")
    page.evaluate(
        "document.querySelectorAll('.settings-sheet details').forEach((it) => (it.open = true))"
    )
    check("all the settings", "#foreign-link")
    page.keyboard.press("Escape")

    viewer.go("layers=3&numbers=1&l1=1&rate=10&init=zeros&biases=0&speed=max&play=1", "2,3,1")
    check("a diagnosis, and numbers", "#remedy")
    tab.press("Fill the screen with the network")
    check("the network, large", ".filling .printed .bias")
    page.keyboard.press("Escape")
    for fragment, sizes in (
        ("activation=linear&rate=10&play=1&speed=max", "2,4,1"),
        ("lesson=winner", "7,8,10"),
        ("data=draw&layers=3,3,3,3,3,3", "2,3,3,3,3,3,3,4"),
        (f"data=table&table={SIX_BY_SIX}", "6,32,16,6"),
        ("data=table&table=00,01,10,11,?,01,10,11", "3,32,16,2"),
        ("data=rows&rows=-120.5,0.001:2500;3,4:-17.25", "2,2,1"),
    ):
        viewer.go(fragment, sizes)
        check(fragment[:40], "#remedy" if "linear" in fragment else "body")

    page.evaluate("location.hash = 'data=circle&stop=5&play=1&compare=layers:1,2,3,4,8-8,none'")
    check("a comparison", ".contender:last-child:has-text('Stopped')")
    viewer.go("lesson=smallest-spiral", "2,12,12,1")
    tab.press("Hand in")
    page.get_by_role("textbox", name="Name").fill("Maximiliane Featherstonehaugh")
    link = tab.link("#hand-in-link")
    check("handing in")
    page.keyboard.press("Escape")
    for name, sign in (
        ("Mark hand-ins", "#marks tbody tr"),
        ("Write a lesson", "#lesson-preview h3"),
    ):
        tab.press("Lessons")
        tab.press(name)
        tab.give_hand_ins(f"{link}\n{link[:-9]}")
        check(name, sign)
        page.keyboard.press("Escape")

    viewer.go("data=handwriting&stop=20&speed=max&play=1", "64,64,10")
    tab.expect_text("#epoch", "20")
    draw_on_pad(page, digit(3))
    check("handwriting", ".gallery .picture")
    tab.press("Redraw")
    tab.slider(2).fill("2")
    check("redrawing", "#plane")
    viewer.go("data=doodles", "256,24,3")
    check("doodles", ".doodles")

    many_classes = [[at % 10 + at % 7 / 9, at % 3, f"kind {at % 10}"] for at in range(1300)]
    for rows, sign in (fruit(), "#by-class td"), ([["a", "b", "y"], *many_classes], ".dense"):
        page.get_by_label("A table or a saved network").set_input_files(write(tmp_path, rows))
        check("a table's preview", "#upload-adopt:enabled")
        tab.press("Train")
        check("a table", sign)
    tab.press("Fill the screen with the result")
    check("the result, large", ".results.filling")
    assert not viewer.faults, "\n".join(map(str, viewer.faults.items()))


def test_the_check_finds_each_kind_of_fault(open_tab):
    page = open_tab("data=xor").page
    page.add_style_tag(
        content="#loss { translate: -84px } #share { width: 2px } [name=stop] { width: 40px }"
    )
    assert {
        '"0.698" lies over "0"',
        '"Share" is cut off',
        '"When learned" does not fit its box',
    } <= {*page.evaluate(FAULTS)}
