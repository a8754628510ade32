"""The first minute, on a phone and on a projector; and a textbook's example, typed in."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True}


def is_in_sight(tab, selector):
    """It lies within the window, and nothing covers its top or its bottom."""
    return tab.page.locator(selector).evaluate(
        """(it) => {
          const { left, right, top, bottom } = it.getBoundingClientRect();
          return [top + 3, bottom - 3].every((y) =>
            it.contains(document.elementFromPoint((left + right) / 2, y)));
        }"""
    )


def test_the_opening_gives_a_goal_and_then_invites_the_next_thing(open_tab):
    tab = open_tab("speed=max&play=1")
    expect(tab.page.locator("#goal")).to_contain_text("XOR: answer 1 when exactly one input is 1")
    expect(tab.page.locator(".column-names span")).to_have_text(
        ["Inputs", "Hidden layer", "Output"]
    )
    tab.press("Drag the slider")
    tab.expect_state("stuck")
    expect(tab.status).to_contain_text("too few units")
    expect(tab.page.locator("#invitation")).to_be_hidden()
    tab.press("Restart with 4 units")
    tab.press("try the spiral")
    expect(tab.page.locator("#goal")).to_contain_text("the blue arm")
    tab.expect_state("training")


def test_a_dismissed_callout_stays_away(open_tab):
    tab = open_tab("data=xor")
    callouts = tab.page.locator(".callout:visible")
    expect(callouts).to_have_count(2)
    tab.press("Got it: the line")
    tab.page.reload()
    tab.wait_until_drawn()
    expect(callouts).to_have_count(1)
    expect(callouts).to_contain_text("Each square")
    expect(tab.page.locator(".leaders path:visible")).to_have_count(1)


@pytest.mark.chromium_only
def test_the_lines_flow_only_while_it_learns_and_motion_is_wanted(open_tab):
    tab = open_tab("stop=never&play=1")
    count = "count => document.getAnimations().length === count"
    tab.page.wait_for_function(count, arg=1)
    tab.page.emulate_media(reduced_motion="reduce")
    tab.page.wait_for_function(count, arg=0)
    tab.page.emulate_media(reduced_motion="no-preference")
    tab.page.wait_for_function(count, arg=1)
    tab.press("Pause")
    tab.page.wait_for_function(count, arg=0)


@pytest.mark.chromium_only
@pytest.mark.long
def test_a_phone_shows_each_change_with_its_effect(open_tab):
    tab = open_tab("speed=max&play=1", **PHONE)
    page, effects = tab.page, ("#play", ".network .stage", ".surface .stage", "#status")
    expect(page.locator("#invitation")).to_be_visible()
    assert all(is_in_sight(tab, each) for each in (*effects, "#datasets", "#share"))
    page.locator("#goal .term", has_text="XOR").tap()
    expect(page.locator(".tooltip:visible")).to_contain_text("one or the other, but not both")

    page.get_by_role("radio", name="Spiral").tap()
    tab.expect_sizes("2,32,32,1")
    assert all(is_in_sight(tab, each) for each in (*effects, "#datasets", "#undo"))
    tab.press("Settings")
    page.get_by_text("Activation", exact=True).first.tap()
    expect(page.locator(".tooltip:visible")).to_contain_text("ReLU: An activation that keeps")
    assert all(is_in_sight(tab, each) for each in (*effects, "[name=learning_rate]:visible"))
    tab.press("Done")

    page.get_by_role("tab", name="Step by step").tap()
    expect(page.locator("#stage-subject")).to_have_text("Take one row")
    assert all(is_in_sight(tab, each) for each in (".network .stage", "#stage-next", ".working"))


def test_a_panel_fills_the_screen_and_prints_the_networks_own_numbers(open_tab):
    tab = open_tab("layers=2&numbers=1&init=zeros&bias=0.1")
    numbers = tab.page.locator(".network .printed span")
    expect(numbers).to_have_text(["0.00"] * 6 + ["0.10"] * 3)
    tab.press("Fill the screen with the network")
    tab.page.wait_for_function("() => document.querySelector('#network svg').clientWidth > 1200")
    assert is_in_sight(tab, "#play")
    tab.page.keyboard.press("Escape")
    expect(tab.page.locator(".results")).to_be_visible()
    tab.page.evaluate("location.hash = 'layers=16,16&numbers=1'")
    tab.expect_text("#edges-note", "The numbers do not fit. Use fewer units.")
    expect(numbers).to_have_count(0)


def test_a_textbooks_example_is_typed_in_and_comes_out(open_tab):
    tab = open_tab("data=xor")
    page = tab.page
    page.get_by_text("More data").click()
    page.get_by_role("radio", name="Your rows").check()
    page.locator("#rows-text").fill("0.05, 0.10 : 0.01, 0.99\n1, 2")
    tab.press("Use these rows")
    expect(page.locator("#notice")).to_contain_text("Row 2 cannot be read. It needs one colon")
    page.locator("#rows-text").fill("(0.05, 0.10) -> [0.01, 0.99]")
    tab.press("Use these rows")
    tab.expect_sizes("2,2,2")
    page.get_by_text("More settings").click()
    page.locator("select[name=biases]").select_option("fixed")
    tab.press("Weights…")
    for layer, weights, biases in (
        ("Hidden layer 1", "0.15 0.25\n0.20 0.30", "0,35 0,35"),
        ("Output layer", "0.40 0.50\n0.45 0.55", "0.6, 0.6"),
    ):
        tab.choose("Layer", layer)
        expect(page.locator("#matrices-weights")).not_to_have_value("")
        page.locator("#matrices-weights").fill(weights)
        page.locator("#matrices-biases").fill(biases)
    tab.press("Use these numbers")
    page.get_by_role("tab", name="Step by step").click()
    for losses in "from 0.298371 to 0.291028", "from 0.291028 to":
        for phase in "inputs", "forward", "forward", "loss", "backward", "backward":
            tab.expect_text(".phases .now", phase)
            subject = tab.text("#stage-subject")
            tab.press("Next")
            expect(page.locator("#stage-subject")).not_to_have_text(subject)
        expect(page.locator("#stage-summary")).to_contain_text(losses)
        tab.press("Apply")


@pytest.mark.chromium_only
def test_the_page_draws_the_png_with_the_browsers_fonts(open_tab):
    tab = open_tab("speed=max&play=1&numbers=1")
    tab.expect_state("learned")
    tab.press("Export")
    download = tab.download("Diagram, PNG")
    picture = Image.open(io.BytesIO(download.path().read_bytes()))
    assert (download.suggested_filename[-4:], picture.format, picture.width) == (
        ".png",
        "PNG",
        1280,
    )
    assert len(picture.getcolors(10**6)) > 100
    assert tab.download("Diagram, SVG").path().read_bytes().startswith(b"<?xml")
