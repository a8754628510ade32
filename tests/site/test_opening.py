"""While Python loads: the recording, what is asked meanwhile, and downloads that fail."""

import re

import pytest
from playwright.sync_api import expect

from playground import Network
from tests.support.examples import XOR_X, XOR_Y

PYTHON = "/python-"
WATCH = """() => {
  window.seen = [];
  const text = (selector) => document.querySelector(selector).textContent;
  new MutationObserver(() => seen.push([Number(text("#epoch")), text("#loss")]))
    .observe(document.querySelector("#epoch"), { childList: true });
}"""

# The page itself presses it, since the recording could end before a slow test did.
PAUSE_AFTER_TEN_EPOCHS = """() => Number(document.querySelector("#epoch").textContent) >= 10 &&
  !document.querySelector("#play").click()"""


def picture(tab):
    return tab.page.locator(".network").screenshot()


def test_the_recording_shows_what_python_then_does_and_hands_over_in_mid_run(open_tab, site):
    with site.obstruct(PYTHON):
        tab = open_tab(waits=False)
        tab.expect_text("#loading p", re.compile("This is a recording"))
        tab.page.evaluate(WATCH)
        tab.wait_for_epoch(20)
        # The recording would end before a slow machine had started Python, so it is held here.
        tab.page.get_by_role("slider", name="Speed").fill("5")
        tab.expect_text("#loading p", re.compile("What you asked for"))
    tab.expect_text("#status", "Learned XOR at epoch 235")
    epochs, losses = zip(*tab.page.evaluate("seen"), strict=True)
    assert list(epochs) == sorted(epochs)
    expected = Network(2, 1, [4]).train(XOR_X, XOR_Y, 235)
    assert all(
        abs(float(b) - expected[a - 1]) < 1e-3 for a, b in zip(epochs, losses, strict=True) if a
    )


def test_going_live_changes_no_pixel_of_the_diagram(open_tab, site):
    with site.obstruct("/figures-"):
        with site.obstruct(PYTHON):
            tab = open_tab(waits=False, viewport={"width": 1333, "height": 777})
            tab.expect_text("#status", "Learned XOR at epoch 235")
            before, text = picture(tab), tab.text("main")
        expect(tab.page.locator("#loading")).to_be_hidden()
        assert (picture(tab), tab.text("main")) == (before, text)
    tab.press("Step")
    tab.expect_text("#epoch", "236")


def test_a_pause_and_a_drag_made_meanwhile_happen_at_the_epoch_on_screen(open_tab, site):
    with site.obstruct(PYTHON):
        tab = open_tab(waits=False)
        tab.page.wait_for_function(PAUSE_AFTER_TEN_EPOCHS)
        tab.page.mouse.move(*tab.along(0.4))
        tab.page.mouse.down()
        tab.page.mouse.move(*tab.along(0.7), steps=8)
        tab.page.mouse.up()
        size, epoch = tab.slider().input_value(), tab.epoch
        assert int(size) > 4
    tab.expect_sizes(f"2,{size},1")
    tab.press("Undo")
    tab.expect_sizes("2,4,1")
    assert tab.epoch == epoch


def test_what_was_asked_meanwhile_outlives_a_reload(open_tab, site):
    with site.obstruct(PYTHON):
        tab = open_tab(waits=False)
        tab.slider().press("ArrowRight")
        tab.page.reload()
        tab.expect_text("#loading p", re.compile("What you asked for"))
    tab.expect_sizes("2,5,1")


def test_another_address_is_not_shown_the_recording(open_tab, site):
    with site.obstruct(PYTHON):
        tab = open_tab("data=spiral", waits=False)
        tab.expect_text("#loading p", re.compile("Please wait"))
        tab.expect_state("connecting")
    tab.expect_state("ready")


def test_a_download_that_fails_is_reported_and_tried_again(open_tab, site):
    with site.obstruct(PYTHON, 503):
        tab = open_tab(waits=False)
        tab.forgive("503")
        tab.expect_text("#loading p", "Python did not download. Trying again…")
        tab.expect_state("learned")
    tab.press("Step")
    tab.expect_text("#epoch", "236")


@pytest.mark.chromium_only
def test_an_export_whose_libraries_fail_to_download_says_so_and_can_be_tried_again(open_tab, site):
    tab = open_tab("play=0")
    tab.forgive("503")
    tab.press("Export")
    with site.obstruct("/exports-", 503):
        tab.press("NumPy script")
        expect(tab.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("download")
    assert tab.download("NumPy script").suggested_filename == "xor-network.py"


def test_it_works_without_its_recording(open_tab, site):
    with site.obstruct("/opening-", 404):
        tab = open_tab()
    tab.forgive("404")
    tab.expect_state("learned")


def test_a_tab_that_is_opened_meanwhile_says_that_it_waits(open_tab, site):
    with site.obstruct(PYTHON):
        tab = open_tab(waits=False)
        tab.wait_for_epoch(5)
        tab.page.get_by_role("tab", name="Landscape").click()
        tab.expect_text("#loading p", re.compile("What you asked for"))
    expect(tab.page.locator("#landscape .contour")).not_to_have_count(0)
