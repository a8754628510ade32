import numpy as np
import pytest
from playwright.sync_api import expect

LEARNED = "speed=max&play=1"
PLACE_OF = {1: 0, 2: 0.13, 4: 0.39, 8: 0.69, 128: 1}


def drag_to(tab, size):
    tab.page.mouse.move(*tab.along(PLACE_OF[size]), steps=4)
    tab.expect_sizes(f"2,{size},1")


def grab(tab, size):
    tab.page.mouse.move(*tab.along(PLACE_OF[size]))
    tab.page.mouse.down()


@pytest.mark.on_site
def test_a_drag_reshapes_before_release_keeps_the_answers_and_trains_on(open_tab):
    tab = open_tab(LEARNED)
    tab.expect_state("learned")
    epoch, answers = tab.epoch, tab.text("#answers")
    grab(tab, 4)
    for size in 8, 128:
        drag_to(tab, size)
        assert (tab.epoch, tab.text("#answers")) == (epoch, answers)
    tab.page.mouse.up()
    tab.wait_for_epoch(epoch + 50)
    tab.expect_state("learned")
    tab.expect_fragment(f"layers=128&{LEARNED}")
    assert "strongest 160 of 384" in tab.text("#edges-note")

    expect(tab.page.get_by_text("Weights were carried over")).to_be_visible()
    tab.press("Start this shape fresh")
    expect(tab.page.get_by_text("Weights were carried over")).to_be_hidden()
    tab.expect_state("learned")
    fresh = open_tab(f"layers=128&{LEARNED}")
    fresh.expect_state("learned")
    tab.expect_text("#status", fresh.text("#status"))


def test_down_and_back_in_one_drag_restores_the_units(open_tab):
    tab = open_tab(LEARNED)
    tab.expect_state("learned")
    answers = tab.text("#answers")
    grab(tab, 4)
    drag_to(tab, 1)
    assert "✗" in tab.text("#answers")
    drag_to(tab, 4)
    assert tab.text("#answers") == answers


def test_small_sizes_are_each_at_least_twelve_pixels_wide(open_tab):
    tab = open_tab("layers=4,4,4,4,4,4")
    (left, y), (right, _) = tab.along(0), tab.along(0.55)
    grab(tab, 4)
    sizes = []
    for x in np.arange(left, right):
        tab.page.mouse.move(x, y)
        sizes.append(int(tab.slider().input_value()))
    assert sizes == sorted(sizes)
    assert min(sizes.count(size) for size in (2, 3, 4)) >= 12


def test_the_keyboard_moves_one_unit_at_a_time(open_tab):
    tab = open_tab("layers=20,3")
    tab.slider().press("ArrowRight")
    tab.expect_sizes("2,21,3,1")
    tab.slider(2).press("End")
    tab.expect_fragment("layers=21,128")


@pytest.mark.chromium_only
def test_a_finger_drags_a_layer_on_a_phone(open_tab):
    tab = open_tab("seed=1", viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    device = tab.page.context.new_cdp_session(tab.page)

    def touch(kind, *sizes):
        points = [dict(zip("xy", tab.along(PLACE_OF[size]), strict=True)) for size in sizes]
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", 4)
    for size in 8, 2:
        touch("touchMove", size)
        tab.expect_sizes(f"2,{size},1")
    touch("touchEnd")
    tab.expect_fragment("layers=2&seed=1")


def test_layers_come_and_go_in_any_gap(open_tab):
    tab = open_tab(f"layers=6,3&{LEARNED}")
    tab.expect_state("learned")
    for name, sizes in [
        ("Add a hidden layer at position 3", "2,6,3,3,1"),
        ("Add a hidden layer at position 1", "2,6,6,3,3,1"),
        ("Remove hidden layer 3", "2,6,6,3,1"),
        ("Remove hidden layer 1", "2,6,3,1"),
    ]:
        tab.press(name)
        tab.expect_sizes(sizes)
        assert tab.text("#accuracy") == "100%"
    for sizes in "2,3,1", "2,1":
        tab.press("Remove hidden layer 1")
        tab.expect_sizes(sizes)
    tab.press("Add a hidden layer at position 1")
    tab.expect_sizes("2,4,1")


def test_there_is_no_adding_past_twelve_layers(open_tab):
    tab = open_tab("layers=" + ",".join("2" * 12))
    expect(tab.page.get_by_role("button", name="Add a hidden layer").first).to_be_disabled()


@pytest.mark.chromium_only
def test_a_swipe_that_starts_on_a_slider_scrolls_and_reshapes_nothing(open_tab):
    tab = open_tab(
        "layers=6", viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True
    )
    device, (x, y) = tab.page.context.new_cdp_session(tab.page), tab.along(0)
    for kind, rise in ("touchStart", 0), ("touchMove", 30), ("touchMove", 120):
        points = [{"x": x, "y": y - rise}]
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    tab.page.wait_for_function("() => scrollY > 0")
    tab.press("Step")
    tab.expect_text("#epoch", "1")
    tab.expect_sizes("2,6,1")
