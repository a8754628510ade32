"""Undo, and the moments at which work or an action could be dropped."""

import re
import signal
import time

import pytest
from playwright.sync_api import expect

from tests.support.examples import play, run_at
from tests.support.tab import SERVER_DOWN
from tests.support.tables import fruit, write

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def button(tab, name):
    return tab.page.get_by_role("button", name=name, exact=True)


def test_undo_and_redo_work_by_button_and_key_on_every_tab(open_tab):
    tab = open_tab("stop=40&speed=max&play=1")
    tab.expect_text("#epoch", "40")
    expect(button(tab, "Undo")).to_be_disabled()
    tab.page.get_by_role("tab", name="Hidden space").click()
    button(tab, "New seed").dblclick()
    tab.expect_fragment("seed=2&stop=40&speed=max&play=1")
    tab.press("Undo")
    tab.page.keyboard.press("Control+z")
    tab.expect_text("#loss", f"{play(run_at(), 40).score().loss:#.3g}")
    tab.page.keyboard.press("Control+Shift+Z")
    tab.page.keyboard.press("Control+y")
    tab.expect_fragment("seed=2&stop=40&speed=max&play=1")
    expect(button(tab, "Redo")).to_be_disabled()

    tab.page.get_by_text("More settings").click()
    tab.page.get_by_role("textbox", name="Seed").press("Control+z")
    tab.press("Step")
    tab.expect_text("#epoch", "41")
    expect(button(tab, "Redo")).to_be_disabled()


def test_a_stroke_is_one_step_and_a_cleared_drawing_comes_back(open_tab):
    tab = open_tab("data=draw&points=")
    box = tab.page.locator(".surface .stage canvas").bounding_box()
    tab.page.mouse.move(box["x"] + 20, box["y"] + 20)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] + 150, box["y"] + 20, steps=5)
    tab.page.mouse.up()
    tab.page.wait_for_function("() => /points=.{18}$/.test(location.hash)")
    drawn = tab.fragment
    button(tab, "Clear").dblclick()
    tab.expect_fragment("data=draw&points=")
    tab.press("Undo")
    tab.expect_fragment(drawn)
    tab.press("Undo")
    tab.expect_fragment("data=draw&points=")


def test_on_a_phone_new_data_learns_offers_the_old_shape_and_undo_follows(open_tab):
    tab = open_tab("layers=2&rate=1&stop=learned&speed=max&play=1", **PHONE)
    tab.page.get_by_role("radio", name="Spiral").check()
    expect(button(tab, "Undo")).to_be_in_viewport()
    tab.expect_text("#status", re.compile("Learned the spiral"))
    tab.press("Keep the old shape")
    tab.expect_sizes("2,2,1")
    expect(button(tab, "Keep the old shape")).to_be_hidden()


@pytest.mark.parametrize("how", ["reload", pytest.param("restart", marks=pytest.mark.server_only)])
def test_marks_steps_and_the_past_are_kept(open_tab, page_url, request, how):
    server = request.getfixturevalue("launch")() if how == "restart" else None
    tab = open_tab("stop=100&speed=max&play=1", url=server.url if server else page_url)
    tab.expect_text("#epoch", "100")
    tab.slider().press("ArrowRight")
    tab.expect_text("#status", "Stopped at epoch 200, as set")
    curve = tab.page.get_by_role("slider", name="Rewind to an epoch")
    curve.press("ArrowLeft")
    tab.expect_text("#epoch", "192")
    shapes = "figure => figure.layout.shapes"
    tab.page.wait_for_function("() => document.querySelector('#curve').layout.shapes[1].x0 === 192")
    before = tab.page.locator("#curve").evaluate(shapes)
    assert before[0]["x0"] == 100

    if how == "reload":
        tab.page.reload()
    else:
        tab.forgive(*SERVER_DOWN)
        server.kill()
        tab.expect_state("offline")
        server.restart()
    tab.expect_text("#status", "Paused at epoch 192")
    tab.wait_until_drawn()
    assert tab.page.locator("#curve").evaluate(shapes) == before
    curve.press("Home")
    tab.expect_sizes("2,4,1")
    tab.press("Undo")
    tab.expect_text("#status", "Stopped at epoch 100, as set")


def test_several_layers_are_pasted_at_once_and_reset_goes_back_to_them(open_tab):
    tab = open_tab("layers=2&activation=relu&output=linear&rate=0.01")
    weights, biases = (tab.page.locator(f"#matrices-{name}") for name in ("weights", "biases"))
    tab.press("Weights…")
    for layer, numbers in (
        ("Hidden layer 1", ("1 1\n1 1", "0 -1")),
        ("Output layer", ("1\n-2", "1")),
    ):
        tab.choose("Layer", layer)
        expect(biases).not_to_have_value("")
        weights.fill(numbers[0])
        biases.fill(numbers[1])
    tab.choose("Layer", "Hidden layer 1")
    expect(biases).to_have_value("0 -1")
    tab.press("Use these numbers")
    tab.expect_text("#loss", "0.500")
    tab.press("Step")
    tab.expect_text("#epoch", "1")
    tab.press("Reset")
    tab.expect_text("#loss", "0.500")
    tab.press("Start this shape fresh")
    expect(tab.page.locator("#carried-over")).to_be_hidden()


@pytest.mark.long
def test_a_stalled_server_is_noticed_and_what_was_asked_meanwhile_is_done(open_tab, launch):
    server = launch()
    tab = open_tab("stop=never&play=1", url=server.url)
    tab.forgive(*SERVER_DOWN)
    for recover in lambda: server.process.send_signal(signal.SIGCONT), lambda: restart(server):
        tab.expect_state("training")
        server.process.send_signal(signal.SIGSTOP)
        tab.page.evaluate("document.querySelector('#play').click()")
        tab.expect_text("#status", re.compile("The server is not answering"))
        tab.page.keyboard.press("Control+z")
        tab.expect_text("#notice p", re.compile("need the server"))
        recover()
        tab.expect_state("paused")
        tab.press("Play")


def test_silence_is_reported_within_five_seconds_by_the_pages_clock(open_tab, launch):
    server = launch()
    tab = open_tab("layers=3", url=server.url)
    tab.page.clock.install()
    tab.page.reload()
    tab.expect_state("ready")
    server.process.send_signal(signal.SIGSTOP)
    tab.page.clock.pause_at(tab.page.evaluate("Date.now() / 1000") + 0.5)
    tab.page.clock.run_for(4400)
    assert tab.status.get_attribute("data-state") == "offline"
    server.process.send_signal(signal.SIGCONT)
    tab.page.clock.resume()
    tab.expect_state("ready")


def restart(server):
    server.kill()
    server.restart()


@pytest.mark.long
def test_a_drag_a_delete_and_an_export_that_are_cut_off_happen_later(open_tab, launch):
    server = launch()
    tab = open_tab("stop=never&play=1", url=server.url)
    tab.forgive(*SERVER_DOWN)
    tab.wait_for_epoch(5)
    tab.page.mouse.move(*tab.along(0.39))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.along(0.69), steps=4)
    tab.expect_sizes("2,8,1")
    restart(server)
    tab.page.mouse.up()
    tab.expect_fragment("layers=8&stop=never&play=1")
    tab.wait_for_epoch(tab.epoch + 5)

    tab.press("Share")
    tab.page.get_by_label("Short link").check()
    expect(tab.page.locator("dialog[open] .qr")).to_be_visible()
    link = tab.share_link()
    server.kill()
    expect(tab.page.locator("dialog[open] .problem").first).to_contain_text("connection is lost")
    tab.press("Delete")
    tab.press("Download a recording")
    with tab.page.expect_download() as download:
        server.restart()
    assert download.value.suggested_filename == "xor-network.html"
    expect(button(tab, "Delete")).to_have_count(0)
    assert tab.page.request.get(link).status == 404

    # Coming back online must not store another link in place of the deleted one.
    problem = tab.page.locator("dialog[open] .problem").first
    server.kill()
    expect(problem).to_contain_text("connection is lost")
    server.restart()
    expect(problem).not_to_contain_text("connection is lost")
    with tab.page.expect_download():
        tab.press("Download a recording")
    tab.expect_text("#share-promise", "The link is deleted.")
    expect(button(tab, "Delete")).to_have_count(0)


@pytest.mark.parametrize("has_table", [False, True])
@pytest.mark.long
def test_a_pause_that_is_cut_off_loses_no_training(open_tab, launch, tmp_path, has_table):
    server = launch()
    tab = open_tab("data=spiral&layers=64,64&stop=never&hints=off&speed=300&play=1", url=server.url)
    tab.forgive(*SERVER_DOWN)
    if has_table:
        file = write(tmp_path, fruit())
        tab.page.get_by_label("A table or a saved network").set_input_files(file)
        tab.press("Train")
        tab.expect_text("#status", re.compile("as planned"))
        tab.press("Play")
    tab.wait_for_epoch(tab.epoch + 150)
    server.process.send_signal(signal.SIGSTOP)
    seen = tab.epoch
    tab.press("Pause")
    restart(server)
    tab.expect_text("#status", re.compile("Paused at"))
    assert tab.epoch >= seen


def test_an_action_that_cannot_happen_later_says_so(open_tab, launch, tmp_path):
    server = launch()
    tab = open_tab("layers=3", url=server.url)
    tab.forgive(*SERVER_DOWN)
    tab.page.get_by_label("A table or a saved network").set_input_files(write(tmp_path, fruit()))
    expect(button(tab, "Train")).to_be_enabled()
    server.process.send_signal(signal.SIGSTOP)
    tab.press("Train")
    restart(server)
    expect(tab.page.locator("dialog[open] .problem").first).to_contain_text("was not carried out")
    tab.expect_state("ready")
    expect(tab.page.locator("dialog[open] .problem").first).to_contain_text("was not carried out")


@pytest.mark.server_only
def test_the_tables_name_reopens_it_with_its_choices(open_tab, tmp_path):
    tab = open_tab("speed=max&hints=off")
    tab.page.get_by_label("A table or a saved network").set_input_files(write(tmp_path, fruit()))
    expect(button(tab, "Train")).to_be_enabled()
    tab.page.get_by_text("How it is read").click()
    tab.page.locator("dialog select[name=split]").select_option("50")
    tab.page.locator("select[name=target]").select_option("weight")
    expect(tab.page.locator(".outline")).to_contain_text("a number")
    tab.press("Train")
    tab.expect_text("#score-name", "Training R²")
    tab.page.reload()
    tab.expect_text("#status", re.compile("Stopped at epoch"))
    tab.press("fruit.csv")
    expect(tab.page.locator("select[name=target]")).to_have_value("weight")
    tab.page.locator("select[name=target]").select_option("fruit")
    expect(tab.page.locator(".outline")).to_contain_text("3 classes")
    expect(tab.page.locator("dialog select[name=split]")).to_have_value("50")
    tab.press("Train")
    tab.expect_text("#score-name", "Training accuracy")


@pytest.mark.server_only
def test_only_a_link_that_was_used_stays_stored(open_tab):
    tab = open_tab("layers=32,32")
    tab.press("Step")
    tab.press("Share")
    unused = tab.share_link()
    tab.press("Close")
    expect(tab.page.locator(".stored li")).to_have_count(0)
    assert tab.page.request.get(unused).status == 404

    tab.press("Share")
    tab.page.get_by_label("Short link").check()
    for letter in "abc":
        tab.page.get_by_label("Title").press(letter)
        expect(tab.page.locator(".stored li a").first).to_have_text(re.compile(f"{letter}$"))
    expect(tab.page.get_by_label("Short link")).to_be_checked()
    kept = tab.share_link()
    tab.press("Close")
    expect(tab.page.locator(".stored li .note").first).to_contain_text(time.strftime("%Y"))
    assert tab.page.request.get(kept).status == 200


@pytest.mark.server_only
def test_when_a_class_ends_its_viewers_and_forks_are_told(open_tab):
    teacher = open_tab("layers=3")
    teacher.press("Present")
    expect(teacher.page.locator("#room-link")).not_to_have_value("")
    room = teacher.page.locator("#room-link").input_value().split("#")[1]
    viewer, forker = open_tab(room), open_tab(room)
    forker.press("Fork this run")
    expect(button(forker, "Back to the class")).to_be_visible()
    teacher.press("Close")
    teacher.press("End")
    viewer.expect_text("#room-state", "The presentation has ended.")
    expect(button(forker, "Back to the class")).to_be_hidden()


@pytest.mark.server_only
def test_going_back_shows_no_rows_to_a_later_room(open_tab, client, tmp_path):
    tab = open_tab("speed=max&hints=off")
    tab.page.get_by_label("A table or a saved network").set_input_files(write(tmp_path, fruit()))
    tab.press("Train")
    tab.expect_text("#status", re.compile("as planned"))
    tab.press("Present")
    link = tab.page.locator("#room-link")
    expect(link).not_to_have_value("")
    first = link.input_value()
    tab.page.locator("dialog[open] .with-rows input").check()
    tab.press("Close")
    tab.press("Step")
    tab.expect_text("#status", re.compile("Paused at"))

    tab.page.evaluate("location.hash = 'data=circle'")
    tab.expect_state("ready")
    tab.press("End")
    tab.press("Present")
    expect(link).to_have_value(re.compile(f"#room=(?!{first[-16:]})"))
    client.command("open", address=link.input_value().split("#")[1])
    tab.press("Close")
    tab.page.go_back()
    tab.expect_text("#status", re.compile("Paused at"))
    epoch = tab.epoch
    tab.press("Step")  # It can train only once its rows are back.
    tab.wait_for_epoch(epoch + 1)
    client.wait_for("progress", epoch=epoch + 1)
    client.command("fork")
    assert not client.parts["data"]["table"]["hasRows"]


RESEED_ON_LEAVING = """() => addEventListener("beforeunload", () => setTimeout(() => {
  navigation.addEventListener("currententrychange", () => fetch("healthz"), { once: true });
  document.querySelector("[data-command=reseed]").click();
}, 100))"""


@pytest.mark.server_only
def test_a_reload_keeps_the_run_though_the_address_is_rewritten_while_it_is_under_way(open_tab):
    tab = open_tab("layers=3&play=0")
    tab.press("Step")
    tab.expect_text("#epoch", "1")
    held = []

    def hold_until_rewritten(route):
        held.append(route)
        if len(held) == 2:
            for each in held:
                each.continue_()

    tab.page.route(re.compile("/(healthz)?$"), hold_until_rewritten)
    tab.page.evaluate(RESEED_ON_LEAVING)
    tab.page.reload()
    tab.expect_fragment("layers=3&seed=1")
    tab.press("Undo")
    tab.expect_text("#status", "Paused at epoch 1")
