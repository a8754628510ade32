"""What unfolds from the first screen."""

import re

import pytest
from playwright.sync_api import expect

from playground.data.builtin.catalogue import DATASETS
from tests.support.examples import play, run_at

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def on_surface(tab, x, y):
    tab.page.locator("#surface").scroll_into_view_if_needed()
    box = tab.page.locator(".surface .stage canvas").bounding_box()
    return box["x"] + (x + 6) / 12 * box["width"], box["y"] + (6 - y) / 12 * box["height"]


def in_diagram(tab, across):
    box = tab.network.bounding_box()
    return box["x"] + across * box["width"], box["y"] + box["height"] / 2


def test_every_data_set_can_be_chosen_trains_and_draws(open_tab):
    tab = open_tab("stop=3&speed=max&play=1")
    tab.page.get_by_text("More data").click()
    for name, builtin in DATASETS.items():
        tab.page.get_by_role("radio", name=builtin.label, exact=True).check()
        run = play(run_at(f"data={name}&stop=3"))
        tab.expect_sizes(",".join(map(str, run.model.sizes)))
        tab.expect_text("#loss", f"{run.score().loss:#.3g}")
        assert "NaN" not in tab.page.locator("main").inner_html()


def test_every_setting_has_a_control_that_reaches_the_address(open_tab):
    tab = open_tab("data=circle")
    for summary in "Data options", "More settings":
        tab.page.get_by_text(summary).click()
    fields = tab.page.locator(".field[data-setting]:visible:has(select)").all()
    assert len(fields) >= 18
    for field in fields:
        key, select = field.get_attribute("data-control"), field.locator("select")
        values = select.locator("option").evaluate_all("all => all.map(each => each.value)")
        value = [each for each in values if each not in ("", select.input_value())][-1]
        select.select_option(value)
        expect(tab.page).to_have_url(re.compile(f"[#&]{key}={value}(&|$)"))
    tab.expect_text("#formula", "loss = ½ (ŷ \N{MINUS SIGN} y)²")
    tab.press("New points")
    expect(tab.page).to_have_url(re.compile("sample=1"))


def test_features_test_points_the_log_axis_and_the_discrete_surface_switch(open_tab):
    tab = open_tab("data=circle&stop=50&speed=max&play=1")
    tab.expect_text("#epoch", "50")
    tab.page.get_by_role("checkbox", name="x²").check()
    tab.expect_sizes("3,4,2,1")
    tab.expect_text("#epoch", "100")
    tab.page.get_by_role("checkbox", name="Test points").check()
    expect(tab.page.locator("#surface .point")).to_have_count(500)
    tab.page.get_by_role("checkbox", name="Log axis").check()
    expect(tab.page.locator("#curve .ytick", has_text="0.1")).to_be_visible()
    tab.page.get_by_role("checkbox", name="Answer only").check()
    tab.page.wait_for_function("""() => {
      const canvas = document.querySelector(".surface canvas");
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      copy.drawImage(canvas, 0, 0);
      const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
      return new Set(new Uint32Array(data.buffer)).size <= 3;
    }""")
    counts = re.findall(r"\t(\d+)", tab.text("#confusion tbody"))
    assert sum(map(int, counts)) == 250


@pytest.mark.parametrize(
    "device", [{}, pytest.param(PHONE, marks=pytest.mark.chromium_only)], ids=["mouse", "touch"]
)
def test_points_are_drawn_and_erased_while_it_trains(open_tab, device):
    tab = open_tab("data=draw&play=1", **device)
    points = tab.page.locator("#surface .point")
    tab.press("Clear")
    expect(tab.status).to_contain_text("Draw some points")
    epoch = tab.epoch
    touch = tab.page.touchscreen.tap if device else tab.page.mouse.click
    tab.page.get_by_role("radio", name="Draw purple").check()
    for count, x in enumerate((-3, 3), start=1):
        touch(*on_surface(tab, x, 2))
        expect(points).to_have_count(count)
    tab.wait_for_epoch(epoch + 30)
    tab.page.get_by_role("radio", name="Erase").check()
    touch(*on_surface(tab, -3, 2))
    expect(points).to_have_count(1)
    assert tab.page.locator("#surface").evaluate("figure => figure.data[0].x[0]") == pytest.approx(
        3, abs=0.1
    )
    expect(tab.page.locator("#confusion tbody tr").last).to_have_text("Truly purple0001")


def test_ones_own_table_is_edited_grown_and_sliced(open_tab):
    tab = open_tab("data=table")
    expect(tab.page.locator("#answers td").last).to_have_accessible_name("a guess")
    tab.press("Change output of row 4")
    tab.press("Leave row 1 for the network to guess")
    tab.expect_fragment("data=table&table=?,1,1,0")
    tab.choose("Inputs", "3")
    tab.choose("Outputs", "2")
    tab.expect_sizes("3,32,16,2")
    tab.choose("Input up", "C")
    tab.expect_text(".held", "at B = 0")
    tab.page.locator("#answers tbody tr").nth(2).locator("td").first.click()
    tab.expect_text(".held", "at B = 1")


def test_a_row_a_point_or_a_typed_input_flows_to_its_answer(open_tab):
    tab = open_tab("data=digits&speed=max&play=1")
    tab.expect_state("learned")
    expect(tab.page.locator("#answers .winner")).to_have_text(list("0123456789"))
    tab.page.locator("#answers tbody tr").nth(7).click()
    expect(tab.page.locator("#probe-result")).to_contain_text("1, 1, 1, 0, 0, 0, 0 gives 7 wins")
    tab.page.get_by_role("textbox", name="Try an input").clear()
    tab.page.keyboard.type("1 2")
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_role("alert")).to_contain_text("An input needs 7 numbers")

    tab = open_tab("data=plane&speed=max&stop=50&play=1")
    tab.expect_text("#epoch", "50")
    tab.page.mouse.click(*on_surface(tab, 4, 1))
    expect(tab.page.locator("#probe-result")).to_be_visible()
    x, y, answer = map(float, re.findall(r"\d+(?:\.\d+)?", tab.text("#probe-result")))
    assert (x, y, answer) == pytest.approx((4, 1, (x + y) / 10), abs=0.35)
    assert (tab.text("#score-name"), tab.text("#line-means")) == ("Training R²", "Line: signal")


def test_a_weight_is_typed_a_unit_switched_off_and_a_layer_pasted(open_tab):
    tab = open_tab("layers=1&activation=linear&output=linear")
    tab.page.mouse.move(*in_diagram(tab, 0.5))
    expect(tab.page.locator(".tooltip:visible canvas")).to_have_attribute("width", "48")
    tab.page.mouse.click(*in_diagram(tab, 0.7))
    tab.page.get_by_label("Weight from layer 1 unit 1 to the output").fill("2")
    tab.press("Set")
    expect(tab.page.get_by_text("Weights were set by hand")).to_be_visible()

    tab.press("Weights…")
    weights = tab.page.get_by_role("textbox", name="Weights")
    expect(weights).to_have_value(re.compile(r"^\[\[.*\],\n \[.*\]\]$"))
    weights.fill("1 2 3")
    tab.press("Use these numbers")
    expect(tab.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("needs (2, 1)")
    weights.fill("[[1], [0.25]]")
    tab.press("Use these numbers")
    expect(tab.page.get_by_role("dialog")).to_be_hidden()
    outputs = tab.page.locator("#answers tbody td:nth-child(4)")
    expect(outputs).to_have_text(["0.000", "0.500", "2.000", "2.500"])

    tab.page.mouse.click(*in_diagram(tab, 0.5))
    tab.page.get_by_label("Switched on").uncheck()
    expect(outputs).to_have_text(["0.000"] * 4)


def test_one_layer_gets_its_own_activation(open_tab):
    tab = open_tab("layers=3,2")
    tab.press("2 units")
    tab.choose("This layer's activation", "sine")
    tab.expect_fragment("layers=3,2&activation=tanh,sine")
    tab.press("Close")
    expect(tab.page.get_by_role("button", name="2 sine")).to_be_visible()


@pytest.mark.chromium_only
def test_a_pasted_tensorflow_link_opens_with_its_controls_hidden(open_tab):
    tab = open_tab("seed=1", permissions=["clipboard-read", "clipboard-write"])
    link = "https://playground.tensorflow.org/#networkShape=3&sinX=true&learningRate_hide=true&stepButton_hide=true"
    tab.page.evaluate("link => navigator.clipboard.writeText(link)", link)
    tab.page.keyboard.press("ControlOrMeta+V")
    tab.expect_sizes("3,3,1")
    expect(tab.page.get_by_role("combobox", name="Learning rate")).to_be_hidden()
    expect(tab.page.get_by_role("button", name="Step")).to_be_hidden()
    expect(tab.page.get_by_role("combobox", name="Batch")).to_be_visible()


def test_a_shared_link_can_leave_out_whole_regions(open_tab):
    tab = open_tab("seed=1")
    tab.press("Share")
    tab.page.get_by_text("Embed in a page").click()
    for region in "Header", "Settings", "Result", "Loss curve":
        tab.page.get_by_role("checkbox", name=region).check()
    slide = open_tab(url=tab.share_link())
    for selector in "h1", ".data", ".settings-sheet", ".results", ".studies":
        expect(slide.page.locator(selector)).to_be_hidden()
    slide.page.wait_for_function("() => document.querySelector('#network').layout.width > 1200")
