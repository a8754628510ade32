"""A teacher's unit in the page: writing a lesson, taking it, comparing, and marking."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.support.tab import SERVER_DOWN

LESSON = """# Week <b>1</b>
## Guess
Can $\\frac{1}{2}$ a layer do it? <img src=x onerror=alert(1)>
- [ ] Yes
- [x] No
@then It cannot.

## Make it fail
@point layers
@wait layers = 1 and state = stuck
@hint Drag the slider.

## Win
@setup data=circle&layers=4&speed=max&stop=200
@goal 95%
@limit twenty
"""


def expect_step(tab, step, *, done):
    lesson = tab.page.locator("#lesson")
    expect(lesson).to_have_attribute("data-step", str(step))
    expect(lesson).to_have_attribute("data-step-done", str(done).lower())


def names(tab):
    return tab.page.locator("#marks tbody bdi")


def open_marks(tab):
    tab.press("Lessons")
    tab.press("Mark hand-ins")


@pytest.mark.on_site
def test_a_lesson_is_written_shared_completed_handed_in_and_marked(open_tab):
    teacher = open_tab("layers=3&speed=max")
    teacher.press("Lessons")
    teacher.press("Write a lesson")
    source = teacher.page.locator("#lesson-source")
    source.fill(LESSON)
    teacher.press("Line 16:")
    teacher.page.keyboard.type("@limit 20")
    source.press("Control+Home")
    teacher.press("Use the run on screen")
    expect(teacher.page.locator("#lesson-preview")).to_contain_text("A 2-3-1 network")
    link = teacher.link("#lesson-link")
    assert teacher.download("Download").path().read_text("utf-8") == source.input_value()

    student = open_tab(url=link)
    page = student.page
    student.expect_text("#lesson h2", "Week <b>1</b>")
    expect(page.locator("#lesson .text")).to_contain_text("<img src=x onerror=alert(1)>")
    assert page.locator("#lesson mfrac").bounding_box()["height"] > 14
    expect_step(student, 1, done=False)
    page.get_by_role("radio", name="Yes").check()
    student.expect_text("#lesson .outcome", "Not quite. It cannot.")
    student.press("Continue")
    student.press("Hint")
    expect(page.locator("#lesson-hint")).to_contain_text("Drag the slider.")
    expect(page.locator(".layers.pointed")).to_be_visible()
    student.slider().press("Home")
    student.press("Play")
    expect_step(student, 2, done=True)
    student.press("Continue")
    student.expect_text("#parameters", "17")
    expect(page.locator("#datasets")).to_have_attribute("inert", "")
    expect(page.locator("#lesson")).to_have_attribute("data-done", "false")
    student.press("Play")
    expect(page.locator("#lesson")).to_have_attribute("data-done", "true")
    student.press("Hand in")
    page.get_by_role("textbox", name="Name").fill("=Zoë")
    handed_in, file = student.link("#hand-in-link"), student.download("Download it as a file")

    teacher.press("Try it")
    expect_step(teacher, 1, done=False)
    open_marks(teacher)
    teacher.give_hand_ins(f"{handed_in}\nBen {handed_in[:-20]}")
    expect(names(teacher)).to_have_text(["=Zoë", "Ben"])
    teacher.page.get_by_label("Hand-ins to mark").set_input_files(file.path())
    expect(names(teacher)).to_have_text(["=Zoë", "=Zoë", "Ben"])
    text = teacher.download("Download CSV").path().read_text("utf-8-sig")
    rows = [
        (it["name"], it["passed"], it["identical_group"])
        for it in csv.DictReader(io.StringIO(text))
    ]
    assert rows == [("'=Zoë", "yes", "1"), ("'=Zoë", "yes", "1"), ("Ben", "no", "")]


def test_progress_outlasts_the_tab_and_a_finished_lesson_is_ticked(open_tab, page_url):
    tab = open_tab("lesson=line")
    expect_step(tab, 1, done=True)
    tab.press("Continue")
    tab.expect_text("#lesson h3", "Now try XOR")
    tab.page.goto("about:blank")
    tab.page.goto(f"{page_url}#lesson=line")
    expect_step(tab, 2, done=False)
    expect(tab.page.locator("#goal")).to_contain_text("XOR")

    tab.press("Lessons")
    tab.press("A circle from one unit")
    for name in "x²", "y²", "x", "y":
        tab.page.get_by_role("checkbox", name=name, exact=True).click()
    tab.press("Play")
    expect_step(tab, 1, done=True)
    tab.press("Pause")
    tab.expect_state("paused")
    tab.page.evaluate("() => new Promise((done) => requestAnimationFrame(done))")
    epoch = tab.text("#epoch")
    tab.page.goto("about:blank")
    tab.page.goto(f"{page_url}#lesson=one-unit-circle")
    tab.expect_text("#epoch", epoch)
    tab.press("Lessons")
    expect(tab.page.locator(".lessons .done")).to_have_text(["A circle from one unit"])


def test_a_phone_is_shown_the_control_and_the_way_back(open_tab):
    tab = open_tab("lesson=neuron", viewport={"width": 390, "height": 720}, has_touch=True)
    tab.page.get_by_role("button", name="Part 3").click()
    tab.expect_text("#lesson h3", "Give it a bias")
    tab.press("Show me")
    biases = tab.page.locator(".pointed select")
    expect(biases).to_be_in_viewport(ratio=1)
    biases.select_option("Learned")
    tab.press("Play")
    tab.press("Done. Back to the lesson")
    expect(tab.page.locator("#lesson .outcome")).to_be_in_viewport()


@pytest.mark.on_site
def test_a_comparison_is_picked_named_reloaded_and_carried_on_with(open_tab):
    tab = open_tab("data=moons&stop=60&speed=max")
    tab.press("Compare")
    tab.page.get_by_role("checkbox", name="RMSProp").uncheck()
    tab.press("Train them together")
    tab.expect_text("#epoch", "60")
    expect(tab.page.locator(".curve-names span")).to_have_text(["SGD", "Momentum", "Adam"])
    expect(tab.page.locator("#comparison-curves .shapelayer path")).to_have_count(6)
    tab.expect_fragment("data=moons&stop=60&speed=max&compare=optimizer:sgd,momentum,adam")
    cards = tab.page.locator(".contenders")
    before, loss = cards.text_content(), cards.locator("tbody tr:first-child td").last.inner_text()
    tab.page.reload()
    tab.expect_text(".contenders", before)
    tab.press("Carry on with Adam")
    tab.expect_text("#loss", loss)
    tab.expect_fragment("data=moons&optimizer=adam&stop=60&speed=max")


@pytest.mark.long
def test_hand_ins_arrive_live_outlast_a_reload_and_a_restart_and_are_shown(open_tab, launch):
    server = launch()
    teacher = open_tab("lesson=smallest-spiral", url=server.url)
    teacher.press("Present")
    room = teacher.link("#room-link")
    teacher.page.keyboard.press("Escape")
    student, viewer = open_tab(url=room), open_tab(url=room)
    student.press("Fork this run")
    expect(student.slider()).to_be_enabled()  # Unlike a click, a key does not wait for that.
    student.slider().press("ArrowLeft")
    student.expect_sizes("2,11,12,1")
    student.press("Hand in")
    student.page.get_by_role("textbox", name="Name").fill("Zoë")
    student.press("Send to the presenter")
    student.expect_text("#hand-in-room p", "The presenter has it.")
    teacher.expect_text("#room-marks", "Marks (1)")

    for each in teacher, student, viewer:
        each.forgive(*SERVER_DOWN)
    server.kill()
    teacher.expect_state("offline")
    server.restart()
    teacher.page.reload()
    teacher.press("Marks (1)")
    teacher.press("Show Zoë")
    viewer.expect_sizes("2,11,12,1")
    assert "Zoë" not in viewer.page.content()
