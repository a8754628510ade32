import re

import pytest
from playwright.sync_api import expect

from playground import Network
from tests.support.examples import XOR_X, XOR_Y, play, run_at


def loss_after(epochs, **options):
    return f"{Network(2, 1, [4], **options).train(XOR_X, XOR_Y, epochs)[-1]:#.3g}"


@pytest.mark.on_site
def test_a_bare_address_learns_xor_and_says_so(open_tab):
    tab, run = open_tab(), play(run_at())
    tab.expect_state("learned")
    assert tab.text("#status") == f"Learned XOR at epoch {run.epoch}"
    assert (tab.epoch, tab.text("#loss")) == (run.epoch, loss_after(run.epoch))
    assert (tab.text("#accuracy"), tab.fragment) == ("100%", "")

    rows = [row.split("\t") for row in tab.text("#answers tbody").splitlines()]
    assert rows == [
        [str(a), str(b), str(a ^ b), f"{output:.3f}", "✓"]
        for (a, b), output in zip(XOR_X, run.score().outputs[:, 0], strict=True)
    ]
    first_right = run.trainer.first_right
    assert tab.text("#milestone") == f"All four answers first came right at epoch {first_right}."
    marks = (
        "figure => figure.layout.shapes.filter(each => each.type === 'line').map(each => each.x0)"
    )
    assert tab.page.locator("#curve").evaluate(marks) == [first_right]


def test_step_play_pause_reset_and_new_seed(open_tab):
    tab = open_tab("seed=3&stop=never")
    tab.expect_state("ready")
    start = tab.text("#loss")
    assert "✗" in tab.text("#answers")
    for _ in range(3):
        tab.press("Step")
    tab.expect_text("#epoch", "3")
    assert tab.text("#loss") == loss_after(3, seed=3)

    tab.press("Play")
    tab.wait_for_epoch(20)
    tab.press("Pause")
    tab.expect_state("paused")
    assert tab.text("#loss") == loss_after(tab.epoch, seed=3)

    tab.press("Reset")
    tab.expect_state("ready")
    assert (tab.epoch, tab.text("#loss")) == (0, start)
    tab.press("New seed")
    tab.expect_fragment("seed=4&stop=never")
    expect(tab.page.locator("#loss")).not_to_have_text(start)


def test_settings_change_without_a_reset_and_the_address_follows(open_tab):
    tab = open_tab("speed=max&stop=40&play=1")
    tab.expect_text("#status", "Stopped at epoch 40, as set")
    tab.choose("Activation", "relu")
    tab.choose("Batch", "1")
    tab.choose("Learning rate", "Other…")
    tab.page.keyboard.type("0.25\n")
    tab.page.get_by_role("slider", name="Speed").press("Home")
    address = "activation=relu&rate=0.25&batch=1&stop=40&speed=1&play=1"
    tab.expect_fragment(address)
    assert tab.epoch == 40
    expect(tab.page.get_by_role("combobox", name="Learning rate")).to_have_value("0.25")

    other = open_tab(address.removesuffix("&play=1"))
    tab.press("Reset")
    tab.expect_state("ready")
    assert other.text("#answers") == tab.text("#answers")


def test_choosing_the_cloud_brings_its_points_and_its_network(open_tab):
    tab = open_tab("seed=1")
    tab.page.get_by_role("radio", name="XOR cloud").check()
    tab.expect_sizes("2,6,3,1")
    tab.expect_fragment("data=xor-cloud&seed=1")
    expect(tab.page.locator("#surface .point")).to_have_count(250)
    tab.choose("Stop", "learned")
    tab.press("Play")
    expect(tab.status).to_have_text(re.compile(r"Learned XOR cloud at epoch \d+"))


def test_divergence_is_explained_with_no_nan_on_screen(open_tab):
    tab = open_tab("activation=linear&rate=10&play=1")
    tab.expect_state("diverged")
    expect(tab.status).to_contain_text("The learning rate is too high")
    assert not re.search("NaN|Infinity", tab.page.locator("body").inner_html())
    tab.choose("Learning rate", "0.1")
    tab.press("Reset")
    tab.press("Step")
    tab.expect_text("#status", "Paused at epoch 1")


def test_a_bad_address_is_shown_as_text_and_costs_no_run(open_tab):
    tab = open_tab("layers=3&rate=<b>fast</b>")
    alert = tab.page.get_by_role("alert")
    expect(alert).to_contain_text("rate cannot be '<b>fast</b>': it must be a number above 0")
    tab.press("Step")
    expect(alert).to_be_hidden()

    tab.page.evaluate("location.hash = 'layers=9999'")
    expect(alert).to_contain_text("layers cannot be '9999'")
    tab.expect_fragment("layers=3")
    assert tab.epoch == 1
    tab.page.evaluate("location.hash = 'layers=2,2'")
    tab.expect_sizes("2,2,2,1")


def test_a_bad_typed_value_is_explained_and_taken_back(open_tab):
    tab = open_tab("seed=5")
    tab.page.get_by_text("More settings").click()
    seed = tab.page.get_by_role("textbox", name="Seed")
    seed.clear()
    seed.press_sequentially("-1")
    seed.press("Enter")
    expect(tab.page.get_by_role("alert")).to_contain_text("seed cannot be '-1'")
    expect(seed).to_have_value("5")
