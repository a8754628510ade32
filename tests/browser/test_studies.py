import io
import re

from PIL import Image
from playwright.sync_api import expect

from tests.support.examples import play, run_at


def view(tab, name):
    tab.page.get_by_role("tab", name=name).click()
    expect(tab.page.get_by_role("tabpanel", name=name)).to_be_visible()


def test_step_by_step_explains_what_step_then_does(open_tab):
    tab = open_tab("layers=1&batch=1&shuffle=0&bias=0.1")
    view(tab, "Step by step")
    box = tab.network.bounding_box()
    tab.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    lines, marked = tab.page.locator("#stage-lines li"), tab.page.locator(".subject")
    expect(lines.first).to_contain_text("sum = ")
    outline = marked.get_attribute("d")
    for phase in "forward", "loss", "backward", "backward", "update":
        assert "new bias" not in tab.text("#stage-lines")
        subject = tab.text("#stage-subject")
        tab.press("Next")
        expect(tab.page.locator("#stage-subject")).not_to_have_text(subject)
        tab.expect_text(".phases .now", phase)
    assert outline.startswith("M")
    expect(marked).to_have_attribute("d", outline)
    promised = lines.last.locator("strong").inner_text()
    tab.press("Step")
    tab.expect_text("#stage-row", "1: 0, 1")
    expect(lines.last).to_contain_text(f"= {promised} ")
    tab.press("Back")
    tab.expect_text(".phases .now", "backward")
    assert tab.epoch == 0


def test_dragging_the_curve_rewinds_and_the_branch_is_undone(open_tab):
    tab = open_tab("stop=100&speed=max&play=1")
    tab.expect_text("#epoch", "100")
    tick = tab.page.locator("#curve .xtick", has_text="40").bounding_box()
    tab.page.mouse.move(tick["x"] + 100, tick["y"] - 20)
    tab.page.mouse.down()
    tab.page.mouse.move(tick["x"] + tick["width"] / 2, tick["y"] - 20, steps=5)
    tab.page.mouse.up()
    tab.expect_text("#epoch", "40")
    assert tab.text("#loss") == f"{play(run_at(), 40).score().loss:#.3g}"
    tab.choose("Learning rate", "3")
    tab.press("Play")
    tab.expect_text("#status", "Stopped at epoch 100, as set")
    tab.press("Undo")
    tab.expect_text("#loss", f"{play(run_at(), 100).score().loss:#.3g}")
    tab.expect_fragment("stop=100&speed=max&play=1")


def test_a_stuck_run_says_why_points_at_it_and_is_cured_in_one_click(open_tab):
    tab = open_tab("activation=relu&bias=-3&speed=max&play=1")
    tab.expect_state("stuck")
    assert "4 ReLU units are dead" in tab.text("#status")
    assert tab.page.locator(".blamed").get_attribute("d").count("M") == 4
    tab.page.locator("#remedy").click()
    tab.expect_state("learned")
    expect(tab.page.locator("#remedy")).to_be_hidden()
    expect(tab.page.locator("#notice")).to_be_hidden()


def test_many_starts_stream_in_can_be_cancelled_and_load_the_very_run(open_tab):
    tab = open_tab("layers=2&speed=max")
    view(tab, "Many starts")
    tab.choose("Starts", "20")
    tab.press("Train them")
    expect(tab.page.locator("#starts-summary")).to_contain_text("of 20 learned")
    box = tab.page.locator("#starts-seeds-figure").bounding_box()
    tab.page.mouse.click(box["x"] + box["width"] * 5.4 / 6, box["y"] + box["height"] * 0.2)
    tab.expect_fragment("layers=2&seed=5&speed=max")
    tab.expect_text("#status", f"Learned XOR at epoch {play(run_at('layers=2&seed=5')).epoch}")

    tab.press("Size against rate")
    tab.page.get_by_role("button", name="8 units at 1:").click()
    tab.expect_sizes("2,8,1")
    tab.page.get_by_role("radio", name="Spiral").check()
    tab.choose("Epochs for each", "20000")
    tab.press("Size against rate")
    tab.press("Cancel")
    expect(tab.page.get_by_role("progressbar")).to_be_hidden()


def test_hidden_space_and_the_landscape_draw(open_tab):
    tab = open_tab("speed=max&play=1")
    tab.expect_state("learned")
    view(tab, "Hidden space")
    tab.choose("Across", "Unit 3")
    expect(tab.page.get_by_text("Across: unit 3. Up: unit 1.")).to_be_visible()
    expect(tab.page.locator("#space .shapelayer path")).to_have_count(3)
    view(tab, "Landscape")
    expect(
        tab.page.get_by_text(re.compile(r"holds [\d.]+% of the path to epoch 235"))
    ).to_be_visible()
    expect(tab.page.locator("#landscape .contour")).to_have_count(1)


def test_choosing_the_open_lesson_starts_it_again(open_tab):
    tab = open_tab("lesson=depth")
    tab.press("Step")
    tab.expect_text("#epoch", "1")
    tab.press("Lessons")
    tab.page.keyboard.press("ArrowDown")
    tab.press("Going deeper")
    tab.expect_text("#epoch", "0")
    tab.page.go_back()
    tab.expect_text("#epoch", "1")


def test_points_that_coincide_in_hidden_space_are_drawn_and_named(open_tab):
    tab = open_tab("layers=2&speed=max&play=1")
    tab.expect_state("learned")
    view(tab, "Hidden space")
    tag = tab.page.get_by_text("0,1 and 1,0").bounding_box()
    tab.expect_text(".beside .key", "target 0target 1")
    picture = Image.open(io.BytesIO(tab.page.screenshot())).convert("RGB")
    across, down = range(int(tag["x"]) - 25, int(tag["x"] + tag["width"]) + 25), tag["y"] + 7
    assert [picture.getpixel((x, down)) for x in across].count((0x12, 0x68, 0xC4)) > 10


def test_starts_that_diverge_are_drawn_without_an_error(open_tab):
    tab = open_tab("data=plane&layers=&batch=full&rate=0.5&init=zeros&samples=20")
    view(tab, "Many starts")
    tab.choose("Starts", "20")
    tab.press("Train them")
    expect(tab.page.locator("#starts-summary")).to_contain_text("0 of 20 learned")
    expect(tab.page.locator("#starts-fan-figure .shapelayer path[d*=L]")).not_to_have_count(0)
    assert tab.faults == []
