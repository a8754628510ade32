import re

import pytest
from playwright.sync_api import expect

from tests.support.pictures import STROKES, digit, draw_on_pad, placed, shape_files, write_folder

TRAINED = "data=handwriting&stop=120&speed=max&play=1"
# It reads a copy, since Chromium warns of a canvas that is read again and again.
COLOURS = """(canvas) => {
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  return new Set(new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer))
    .size;
}"""


def has_changed(page, selector, act):
    before = page.locator(selector).evaluate("(canvas) => canvas.toDataURL()")
    act()
    page.wait_for_function(
        "([selector, before]) => document.querySelector(selector).toDataURL() !== before",
        arg=[selector, before],
    )


@pytest.mark.on_site
def test_the_pad_reads_a_digit_while_it_is_drawn_and_can_be_taught(open_tab):
    tab = open_tab(TRAINED)
    page = tab.page
    tab.expect_text("#epoch", "120")
    tab.expect_sizes("64,64,10")
    expect(page.locator("#credit")).to_contain_text("Alpaydin")
    box = page.locator("#pad").bounding_box()
    page.mouse.move(box["x"] + 30, box["y"] + 20)
    page.mouse.down()
    has_changed(page, ".network canvas", lambda: page.mouse.move(box["x"] + 30, box["y"] + 90))
    tab.expect_text("#answer", "1")  # The button is still down.
    page.mouse.up()
    tab.press("Clear")
    tab.expect_text("#answer", "")

    draw_on_pad(page, digit(3, "small"))
    tab.expect_text("#answer", "3")
    assert page.locator(".evidence canvas").evaluate(COLOURS) > 5
    tab.press("Clear")
    draw_on_pad(page, [[(0.1, 0.9), (0.5, 0.1), (0.9, 0.9)]])
    tab.press("Add as example")
    expect(page.get_by_text("First choose what your drawing should be.")).to_be_visible()
    page.get_by_label("It should be").select_option("5")
    page.get_by_role("button", name="Add as example").dblclick()
    tab.expect_text("#epoch", "240")
    tab.expect_text("#answer", "5")
    page.reload()
    tab.press("Remove a drawing of 5")
    expect(page.locator(".added button")).to_have_count(0)


def test_a_cell_opens_its_pictures_and_one_can_be_followed(open_tab):
    tab = open_tab(TRAINED)
    page, pictures = tab.page, tab.page.locator(".gallery .picture")
    tab.expect_state("paused")
    cell = page.locator("#confusion .wrong").first
    count = int(cell.inner_text())
    cell.press("Enter")
    expect(page.locator(".gallery")).to_contain_text(re.compile(f"answered .: {count} test"))
    expect(pictures).to_have_count(count)
    pictures.first.click()
    tab.expect_text("#answer", pictures.first.get_attribute("aria-label")[-1])
    tab.press("All mistakes")
    expect(page.locator(".gallery")).to_contain_text("wrong")

    page.get_by_role("tab", name="Hidden space").click()
    page.wait_for_function(f"() => ({COLOURS})(document.querySelector('.placed-pictures')) > 20")
    varied = page.locator(".picture-options img")
    before = varied.last.get_attribute("src")
    tab.choose("Variation", "0")
    expect(varied.last).to_have_attribute("src", varied.first.get_attribute("src"))
    assert before != varied.first.get_attribute("src")


@pytest.mark.long
def test_doodles_are_named_drawn_learned_and_opened_from_the_address(open_tab):
    tab, name = open_tab("data=doodles"), "<b>木 & 100%"
    tab.page.get_by_label("Name of class 1").fill(name)
    for label, thing in enumerate(["tree", "star", "heart"], 1):
        for drawing in STROKES["doodles"][thing][:2]:
            draw_on_pad(tab.page, placed(drawing))
            tab.press(f"Add to class {label}")
    expect(tab.page.locator(".doodles .picture")).to_have_count(6)
    tab.expect_state("training")
    tab.page.wait_for_function("() => location.hash.split(',').length === 4")

    friend = open_tab(f"{tab.fragment}&stop=300&speed=max&play=1")
    draw_on_pad(friend.page, placed(STROKES["doodles"]["tree"][7], "off-centre"))
    friend.expect_text("#epoch", "300")
    friend.expect_text("#answer", name)
    friend.press("Add a class")
    friend.expect_sizes("256,24,4")


@pytest.mark.chromium_only
def test_a_finger_draws_without_scrolling_the_page(open_tab):
    tab = open_tab(TRAINED, viewport={"width": 390, "height": 760}, has_touch=True)
    tab.expect_text("#epoch", "120")
    box, touch = tab.page.locator("#pad").bounding_box(), tab.page.context.new_cdp_session(tab.page)
    for at, y in enumerate(range(120, 10, -10)):
        point = {"x": box["x"] + 70, "y": box["y"] + y}
        kind = "touchMove" if at else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    tab.expect_text("#answer", "1")
    assert tab.page.evaluate("scrollY") == 0


def test_redrawing_through_two_units_decodes_the_plane(open_tab):
    tab = open_tab("data=handwriting&stop=30&speed=max&play=1")
    tab.press("Redraw")
    tab.expect_sizes("64,64,8,64,64")
    expect(tab.page.locator(".gallery canvas:visible")).to_have_count(6)
    tab.expect_text("#epoch", "30")
    tab.slider(2).fill("2")
    tab.expect_text("#epoch", "60")
    has_changed(
        tab.page, "#decoded", lambda: tab.page.locator("#plane").hover(position={"x": 9, "y": 9})
    )
    has_changed(tab.page, "#decoded", lambda: tab.page.locator("#plane").press("ArrowDown"))
    tab.press("Redraw")
    tab.expect_sizes("64,64,10")


@pytest.mark.server_only
@pytest.mark.long
def test_a_folder_is_learned_kept_through_a_reload_and_recorded(open_tab, tmp_path):
    tab, folder = open_tab("play=0"), write_folder(tmp_path / "shapes", shape_files())
    tab.page.get_by_label("A folder of images").set_input_files(folder)
    expect(tab.page.locator(".some-pictures figcaption")).to_have_text(["bar", "cross", "ring"])
    tab.press("Train")
    tab.wait_for_epoch(60)
    tab.press("Pause")
    tab.page.reload()
    expect(tab.page.locator("#confusion")).to_be_visible()
    draw_on_pad(tab.page, digit(0))
    tab.expect_text("#answer", "ring")

    tab.press("Export")
    tab.download("Recording").save_as(tmp_path / "recording.html")
    recording = open_tab(url=(tmp_path / "recording.html").as_uri())
    recording.expect_sizes("1024,64,32,3")
    assert recording.page.locator(".network .stage > canvas").evaluate(COLOURS) > 50


@pytest.mark.server_only
def test_a_sample_table_opens(open_tab):
    tab = open_tab("play=0")
    tab.press("Your own data")
    tab.press("Iris")
    tab.press("Train")
    expect(tab.page.locator(".results")).to_contain_text("Predicting species")
