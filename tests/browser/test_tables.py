import re

import numpy as np
import pytest
from playwright.sync_api import expect

from playground import Network
from tests.support.server import Server
from tests.support.tab import SERVER_DOWN, Tab
from tests.support.tables import HOSTILE, as_text, fruit, write

pytestmark = pytest.mark.server_only

SEND = """([type, text]) => {
  const data = new DataTransfer();
  if (type === "drop") data.items.add(new File([text], "dropped.csv"));
  else data.setData("text/plain", text);
  const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
  document.body.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
}"""


def test_a_dropped_table_is_previewed_trained_and_asked_and_its_names_stay_text(open_tab, tmp_path):
    tab, rows = open_tab("speed=max"), fruit(names=HOSTILE, kinds=["<i>fig", "pear", "plum"])
    tab.page.evaluate(SEND, ["drop", as_text(rows)])
    tab.choose(f"Use of {HOSTILE[1]}", "ignored")
    expect(tab.page.locator(".outline")).to_contain_text("4 inputs, and 3 classes")
    tab.press("Train")
    expect(tab.status).to_contain_text("Stopped at epoch")
    expect(tab.network).to_have_attribute("data-layer-sizes", re.compile("^4,.*,3$"))
    expect(tab.page.locator("#chosen")).to_contain_text(f"{tab.epoch:,} epochs")
    expect(tab.page.locator("#losses")).to_contain_text(f"{tab.text('#loss')} in training and")
    expect(tab.page.locator("#by-class")).to_contain_text("<i>fig100%100%")
    expect(tab.network).to_contain_text(re.compile("<b>x.*<i>fig"))
    expect(tab.page.locator("#scores")).to_contain_text(re.compile(r"Test100%Always .*3\d"))
    expect(tab.page.locator("#confusion")).to_contain_text(re.compile(r"Truly <i>fig\d00"))
    expect(tab.page.locator("#importance tr").first).to_contain_text("<b>x")
    assert tab.page.locator("main :is(b, i)").count() == 0

    tab.page.get_by_text("Predict for new rows").click()
    tab.page.get_by_role("textbox", name="<b>x").fill("7")
    tab.press("Predict")
    expect(tab.page.locator("#prediction")).to_contain_text("= pear")
    with tab.page.expect_download() as waiting:
        tab.page.get_by_label("A table to predict for").set_input_files(write(tmp_path, rows[:4]))
    assert waiting.value.path().read_text("utf-8-sig").count("\n") == 4
    tab.press("Export")
    saved = tab.download("Saved network")
    assert saved.suggested_filename == "dropped-network.nnp"
    assert Network.load(saved.path()).classify([10, "rough"]).tolist() == ["plum"]


@pytest.mark.long
def test_a_pasted_table_outlives_a_reload_back_and_a_restart(open_tab, launch):
    server = launch()
    tab = open_tab("speed=max", url=server.url)
    tab.forgive(*SERVER_DOWN, "404")  # The other page has no icon.
    tab.page.evaluate(SEND, ["paste", as_text(fruit(), delimiter="\t")])
    tab.choose("Predict", "weight")
    expect(tab.page.locator(".outline")).to_contain_text("a number to answer with")
    tab.press("Train")
    expect(tab.page.locator("#chosen")).to_contain_text("epochs")
    tab.expect_text("#epoch", tab.page.get_by_role("combobox", name="Stop").input_value())

    def leave_and_return():
        tab.page.goto(f"{server.url}healthz")
        tab.page.go_back()

    def restart():
        server.kill()
        tab.expect_state("offline")
        server.restart()

    for epoch, disturb in enumerate([tab.page.reload, leave_and_return, restart], tab.epoch + 1):
        disturb()
        tab.expect_state("paused")
        expect(tab.page.locator("#scores")).to_contain_text("Always the mean")
        expect(tab.page.locator("#fit .shapelayer path")).to_have_count(2)
        tab.press("Step")
        tab.expect_text("#epoch", str(epoch))
    expect(tab.page.get_by_role("dialog")).to_be_hidden()


def test_the_command_opens_the_page_on_a_file(open_tab, tmp_path):
    with Server(str(write(tmp_path, fruit())), "--port", "0").ready() as server:
        tab = open_tab(url=server.wait_for(r"go to (\S+)")[1])
        tab.press("Train")
        expect(tab.network).to_have_attribute("data-layer-sizes", re.compile("^5,.*,3$"))
        assert "open/" not in tab.page.url


def test_a_recording_plays_scrubs_and_hovers_offline(browser, tmp_path):
    net = Network.from_table(write(tmp_path, fruit(names=HOSTILE)), hidden=[3])
    net.train(epochs=30)
    net.resize_layer(0, 6)
    net.train(epochs=30)
    net.visualise(tmp_path / "replay.html")
    with browser.new_context(offline=True, viewport={"width": 1280, "height": 720}) as context:
        tab = Tab(context.new_page(), (tmp_path / "replay.html").as_uri(), "")
        tab.wait_for_epoch(2)
        position = tab.page.get_by_role("slider", name="Position")
        assert int(position.get_attribute("max")) >= 55
        position.press("End")
        tab.expect_text("#epoch", "60")
        tab.expect_sizes("5,6,3")
        expect(tab.page.locator("h1")).to_contain_text(HOSTILE[3])
        tab.page.get_by_role("slider", name="Rewind to an epoch").press("Home")
        tab.expect_text("#epoch", "0")
        tab.expect_sizes("5,3,3")
        box = tab.page.locator("#network .annotation").first.bounding_box()
        tab.page.mouse.move(box["x"] + box["width"] + 12, box["y"] + box["height"] / 2)
        expect(tab.page.get_by_role("tooltip")).to_have_text("Input <b>x")
        assert tab.faults == []


def test_a_target_in_doubt_is_asked_for_and_there_can_be_several(open_tab):
    tab, (_, *body) = open_tab("speed=max"), fruit()
    rows = [["price", "weight", "skin", "sold"], *([*row[:3], row[0] > 6] for row in body)]
    tab.page.evaluate(SEND, ["drop", as_text(rows)])
    question = tab.page.get_by_role("group", name="Which column should it predict?")
    expect(question.get_by_role("button")).to_have_text(["price", "sold"])
    tab.press("sold")
    expect(question).to_be_hidden()
    expect(tab.page.locator(".outline")).to_contain_text("2 classes")
    tab.choose("Predict", "price")
    expect(tab.page.locator(".outline")).to_contain_text("a number")
    tab.choose("Use of weight", "target")
    expect(tab.page.locator(".outline")).to_contain_text("2 numbers")
    tab.press("Train")
    expect(tab.page.get_by_role("heading", name="Predicting price, weight")).to_be_visible()


def test_a_poor_result_is_diagnosed_and_its_remedy_works(open_tab):
    tab, xs = open_tab("speed=max"), np.linspace(0, 12, 200).round(3)
    tab.page.evaluate(SEND, ["drop", as_text([["x", "y"], *zip(xs, np.sin(xs), strict=True)])])
    tab.press("Train")
    expect(tab.status).to_contain_text("Stopped at epoch")
    tab.page.evaluate("location.hash = 'data=file&layers=1&speed=max&play=1'")
    expect(tab.status).to_contain_text("too small")
    tab.page.locator("#remedy").click()
    tab.expect_sizes("1,32,32,1")
    expect(tab.status).to_contain_text("Stopped at epoch")
    expect(tab.page.locator("#scores")).to_contain_text(re.compile(r"Test(0\.9|1\.0)"))


def test_the_notes_on_one_file_of_predictions_go_with_the_next(open_tab, tmp_path):
    tab, (header, *body) = open_tab("speed=max"), fruit()
    tab.page.evaluate(SEND, ["drop", as_text(fruit())])
    tab.press("Train")
    tab.page.get_by_text("Predict for new rows").click()
    tab.page.get_by_role("textbox", name="length").fill("700")
    tab.press("Predict")
    expect(tab.page.locator("#prediction")).to_contain_text("length is far outside")
    notice = tab.page.locator("[data-panel=notice]")
    for row, is_noted in (["long", *body[0][1:]], True), (body[0], False):
        with tab.page.expect_download():
            chooser = tab.page.get_by_label("A table to predict for")
            chooser.set_input_files(write(tmp_path, [header, row]))
        expect(notice).to_be_visible(visible=is_noted)


def test_share_lists_what_travels_and_a_link_that_was_opened_never_gains_the_rows(open_tab):
    tab, (header, *body) = open_tab("speed=max"), fruit()
    rows = [["email", *header], *([f"p{at % 9}@example.org", *row] for at, row in enumerate(body))]
    tab.page.evaluate(SEND, ["drop", as_text(rows)])
    tab.press("Train")
    expect(tab.status).to_contain_text("Stopped at epoch")
    tab.press("Share")
    dialog, first = tab.page.locator("dialog[open]"), tab.share_link()
    expect(dialog.locator(".travels")).to_contain_text("The values of skin: crêpe, rough, smooth.")
    expect(dialog).not_to_contain_text("example.org")
    with tab.page.expect_popup() as popup:
        dialog.locator(".stored a").click()
    popup.value.close()
    dialog.get_by_label("Include your rows").check()
    expect(dialog.locator(".stored a")).to_have_count(2)
    assert tab.share_link() != first
    expect(open_tab(url=first).status).to_contain_text("came without its rows")

    draft = tab.share_link()
    dialog.get_by_label("Title").fill("A draft gives way")
    expect(dialog.locator(".stored a").first).to_have_text("A draft gives way")
    expect(dialog.locator(".stored a")).to_have_count(2)
    assert tab.share_link() != draft
