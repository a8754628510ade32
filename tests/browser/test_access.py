"""The page without a mouse, and as axe-core sees it."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.tables import fruit, write

AXE = Path(__file__).parents[2] / ".ci/node_modules/axe-core/axe.min.js"
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`))"""


def test_the_keyboard_reads_and_sets_a_weight(open_tab):
    tab = open_tab("init=zeros")
    stage, keys = tab.page.get_by_role("application", name="A network"), tab.page.keyboard
    expect(stage).to_have_accessible_description(
        "2 inputs (A, B); 4 hidden units; 1 output. Arrow keys go from unit to unit, "
        "Shift with Up or Down goes through a unit's lines, and Enter edits."
    )
    stage.focus()
    for key, words in (
        ("ArrowRight", "Input A"),
        ("ArrowRight", "Bias of layer 1 unit 1 0.00000"),
        ("ArrowDown", "Bias of layer 1 unit 2 0.00000"),
        ("Shift+ArrowDown", "Weight from input A to layer 1 unit 2 0.00000"),
    ):
        keys.press(key)
        expect(stage.locator(".spoken")).to_have_text(words)
    keys.press("Enter")
    expect(tab.page.locator("#editor-value")).to_be_focused()
    keys.type("2.5\n")
    expect(stage).to_be_focused()
    expect(tab.page.locator(".tooltip:visible")).to_contain_text("unit 22.50000")


def test_the_keyboard_draws_and_follows_points(open_tab):
    tab = open_tab("data=draw&points=")
    tab.page.get_by_role("application", name="The network's output").focus()
    for key in "ArrowRight", "ArrowRight", "ArrowUp", "Enter":
        tab.page.keyboard.press(key)
    expect(tab.page.locator("#surface .point")).to_have_count(1)
    tab.page.get_by_role("radio", name="Try").check()
    tab.page.get_by_role("application", name="The network's output").press("Enter")
    expect(tab.page.locator("#probe")).to_have_value("1.2, 0.6")


@pytest.mark.skipif(not AXE.exists(), reason="needs npm install --prefix .ci")
@pytest.mark.parametrize(
    ("scheme", "width"), [("light", 1280), ("dark", 390)], ids=["light laptop", "dark phone"]
)
@pytest.mark.server_only
@pytest.mark.long
def test_axe_finds_nothing_serious_in_any_view(open_tab, tmp_path, scheme, width):
    size = {"width": width, "height": 720}
    tab = open_tab("lesson=luck", color_scheme=scheme, viewport=size, bypass_csp=True)
    page, found = tab.page, set()
    page.add_script_tag(path=AXE)

    def check(selector):
        page.wait_for_selector(selector)
        found.update(page.evaluate(SERIOUS))

    if width < 700:
        tab.press("Settings")
    page.evaluate(
        "document.querySelectorAll('.settings details').forEach((it) => (it.open = true))"
    )
    check("#foreign-link")
    page.keyboard.press("Escape")
    check("#remedy")
    for name, selector in (
        ("Step by step", "#stage-lines li"),
        ("Hidden space", "#space .shapelayer path"),
        ("Landscape", "#landscape .contour"),
        ("Many starts", "#starts-seeds"),
    ):
        page.get_by_role("tab", name=name).click()
        check(selector)
    tab.choose("Epochs for each", "300")
    tab.press("Size against rate")
    check("#starts-summary:has-text('of 960')")
    page.get_by_role("tab", name="Loss").click()
    for name in "Share", "Export", "Present", "Lessons", "Compare", "Weights…", "Your own data":
        tab.press(name)
        check("dialog[open]")
        page.keyboard.press("Escape")
    page.get_by_label("A table or a saved network").set_input_files(write(tmp_path, fruit()))
    check("#upload-adopt:enabled")
    tab.press("Train")
    page.get_by_text("Predict for new rows").click()
    check("#importance tr")
    page.evaluate("location.hash = 'numbers=1&speed=max&play=1'")
    check("#invitation")
    page.evaluate("location.hash = 'data=rows&rows=1,2:3,4'")
    tab.press("Fill the screen with the result")
    check("#answers.stacked")
    page.keyboard.press("Escape")
    for fragment, selector in (
        ("data=handwriting&stop=5&play=1", ".gallery .picture"),
        ("data=doodles", ".doodles"),
    ):
        page.evaluate("fragment => { location.hash = fragment }", fragment)
        check(selector)
    page.evaluate("location.hash = 'lesson=optimisers'")
    check(".contender")
    page.evaluate("location.hash = 'lesson=smallest-spiral'")
    tab.press("Hand in")
    page.get_by_role("textbox", name="Name").fill("Ada")
    link = tab.link("#hand-in-link")
    check("dialog[open]")
    page.keyboard.press("Escape")
    tab.press("Lessons")
    tab.press("Mark hand-ins")
    tab.give_hand_ins(link)
    check("#marks tbody tr")
    page.keyboard.press("Escape")
    tab.press("Lessons")
    tab.press("Write a lesson")
    check("#lesson-preview math")
    assert found == set()
