import io
import re
from pathlib import Path

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from tests.support.tab import SERVER_DOWN


def scan(tab):
    """Read the QR code off the screen, as a phone would."""
    picture = tab.page.locator("dialog[open] .qr").screenshot()
    (code,) = zxingcpp.read_barcodes(Image.open(io.BytesIO(picture)))
    return code.text


@pytest.mark.on_site
def test_a_friend_opens_the_link_reads_the_note_drags_and_retrains(open_tab):
    tab = open_tab("speed=max&play=1", permissions=["clipboard-read"])
    tab.expect_state("learned")
    tab.press("Share")
    expect(
        tab.page.get_by_role("dialog").get_by_text("opens only on this computer")
    ).to_be_visible()
    tab.page.get_by_label("Title").fill("<b>Homework</b>")
    tab.page.get_by_label("Note", exact=True).fill("Why four?\n<img src=x>")
    link = tab.share_link()
    tab.press("Copy")
    assert tab.page.evaluate("navigator.clipboard.readText()") == link
    assert len(link) < 2000

    friend = open_tab(url=link)
    for part in ".settings", ".network .stage", ".results", ".studies":
        assert friend.text(part) == tab.text(part)
    assert friend.text("#status") == tab.text("#status")
    friend.page.reload()
    friend.expect_text("#caption", "<b>Homework</b>Why four?\n<img src=x>")
    assert friend.page.url == link
    friend.slider().press("ArrowRight")
    friend.wait_for_epoch(tab.epoch + 50)
    friend.expect_fragment("layers=5&speed=max")
    friend.press("Hide the note")
    expect(friend.page.locator("#caption")).to_be_hidden()


@pytest.mark.server_only
@pytest.mark.long
def test_a_short_link_scans_stays_as_it_was_handed_out_and_can_be_deleted(open_tab):
    tab = open_tab("layers=3", color_scheme="dark")
    tab.press("Share")
    tab.page.get_by_label("Short link").check()
    expect(tab.page.locator("dialog[open] .qr")).to_be_visible()
    first = tab.share_link()
    assert scan(tab) == first
    tab.page.get_by_label("Play from the start").check()
    assert tab.share_link() != first
    tab.page.get_by_label("Short link").uncheck()
    assert "#link=" in tab.share_link()
    tab.page.get_by_label("Play from the start").uncheck()
    tab.press("Close")
    tab.press("Step")
    tab.expect_text("#epoch", "1")
    tab.press("Share")
    tab.page.get_by_label("Short link").check()
    expect(tab.page.locator("dialog[open] .qr")).to_be_visible()
    assert tab.share_link() != first
    assert (open_tab(url=first).epoch, open_tab(url=tab.share_link()).epoch) == (0, 1)

    tab.page.reload()
    tab.press("Share")
    tab.page.get_by_role("button", name="Delete").last.click()
    expect(tab.page.get_by_role("button", name="Delete")).to_have_count(2)
    response = tab.page.goto(first)
    tab.forgive("404")
    assert response.status == 404
    expect(tab.page.get_by_text("This link has been deleted")).to_be_visible()


@pytest.mark.on_site
def test_the_embed_snippet_plays_inside_another_site(open_tab, tmp_path):
    tab = open_tab("speed=max")
    tab.press("Share")
    tab.page.get_by_label("Play from the start").check()
    tab.share_link()
    (tmp_path / "slides.html").write_text(tab.page.locator("#share-embed").input_value())
    tab.forgive("Asked for file:")
    tab.page.goto((tmp_path / "slides.html").as_uri())
    expect(tab.page.frame_locator("iframe").locator("#status")).to_contain_text("Learned XOR")


@pytest.mark.chromium_only
def test_an_embed_with_the_manuals_sandbox_can_set_a_weight_and_download(open_tab, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/sharing.md").read_text("utf-8")
    tab, allowed = open_tab("play=0"), re.search("`(allow-scripts.*?)`", manual)[1]
    frame = f'<iframe src="{tab.page.url}" sandbox="{allowed}" width="1200" height="700"></iframe>'
    (tmp_path / "slides.html").write_text(frame)
    tab.forgive("Asked for file:", "both allow-scripts and allow-same-origin")
    tab.page.goto((tmp_path / "slides.html").as_uri())
    inside = tab.page.frame_locator("iframe")
    expect(inside.locator("#status")).to_have_attribute("data-state", "ready")
    inside.get_by_role("application", name="A network").focus()
    for key in "ArrowRight", "ArrowRight", "Enter":
        tab.page.keyboard.press(key)
    inside.locator("#editor-value").fill("2")
    inside.get_by_role("button", name="Set", exact=True).click()
    expect(inside.get_by_role("button", name="Undo", exact=True)).to_be_enabled()
    inside.get_by_role("button", name="Export", exact=True).click()
    with tab.page.expect_download() as download:
        inside.get_by_role("button", name="Saved network").click()
    assert download.value.suggested_filename == "xor-network.nnp"


def test_a_cut_link_is_explained(open_tab):
    tab = open_tab("link=eNrz8wvwYWRgYFAC")
    expect(tab.page.get_by_role("alert")).to_contain_text("cut short or has been altered")


def test_a_full_store_is_explained_in_the_dialog(open_tab, launch):
    tab = open_tab("layers=32,32", url=launch(PLAYGROUND_STORED_MB="0.001").url)
    tab.press("Step")
    tab.expect_text("#epoch", "1")
    tab.press("Share")
    expect(tab.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("store is full")
    expect(tab.page.locator("#share-link")).to_have_value("")


@pytest.mark.long
def test_a_class_follows_forks_and_keeps_its_room_through_a_reload_and_a_crash(open_tab, launch):
    server = launch("--production")
    teacher = open_tab("layers=3", url=server.url)
    teacher.press("Present")
    expect(teacher.page.locator("#room-link")).to_have_value(re.compile("#room="))
    pupil = open_tab(url=scan(teacher), viewport={"width": 390, "height": 844})
    teacher.press("Close")
    teacher.expect_text("#room-state", "Presenting: 1 watching")
    expect(pupil.slider()).to_be_disabled()

    teacher.page.reload()
    teacher.press("Step")
    pupil.expect_text("#epoch", "1")
    for tab in teacher, pupil:
        tab.forgive(*SERVER_DOWN)
    server.kill()
    pupil.expect_state("offline")
    server.restart()
    teacher.press("Step")
    pupil.expect_text("#status", "Paused at epoch 2")

    pupil.press("Fork this run")
    pupil.press("Add a hidden layer at position 2")
    pupil.expect_sizes("2,3,3,1")
    assert (
        len({pupil.page.locator(each).bounding_box()["y"] for each in ("#export", "#share")}) == 1
    )
    teacher.expect_text("#room-state", "Presenting: 0 watching")
    pupil.page.reload()
    pupil.press("Back to the class")
    pupil.expect_sizes("2,3,1")
    teacher.press("End")
    pupil.expect_text("#room-state", "The presentation has ended.")
    pupil.page.reload()
    pupil.page.go_back()
    pupil.expect_sizes("2,3,3,1")


@pytest.mark.long
def test_a_newcomer_to_a_full_server_waits_politely_and_gets_in(open_tab, launch, browser):
    server = launch("--production", PLAYGROUND_SOCKETS="1")
    first = open_tab("seed=1", url=server.url)
    with browser.new_context() as context:
        page = context.new_page()
        assert page.goto(f"{server.url}#layers=7").status == 503
        expect(page.get_by_text("The playground is full")).to_be_visible()
        first.page.close()
        expect(page.locator("#network")).to_have_attribute("data-layer-sizes", "2,7,1")


def test_an_idle_page_gives_up_its_place_and_wakes_with_its_run(open_tab, launch):
    tab = open_tab("stop=5&play=1", url=launch(PLAYGROUND_IDLE_SECONDS="3").url)
    expect(tab.status).to_contain_text("Resting")
    tab.page.mouse.move(300, 300)
    tab.expect_text("#status", "Stopped at epoch 5, as set")


@pytest.mark.server_only
def test_back_from_a_short_link_in_the_same_tab_returns_to_the_run_and_its_room(open_tab):
    tab = open_tab("layers=3")
    tab.press("Share")
    tab.page.get_by_label("Short link").check()
    expect(tab.page.locator("dialog[open] .qr")).to_be_visible()
    link = tab.share_link()
    for button in "Close", "Step", "Present", "Close":
        tab.press(button)
    tab.expect_text("#room-state", "Presenting: 0 watching")
    tab.page.goto(link)
    tab.expect_state("ready")
    tab.page.go_back()
    tab.expect_text("#status", "Paused at epoch 1")
    tab.expect_text("#room-state", "Presenting: 0 watching")


def test_a_note_typed_while_offline_reaches_the_link_and_the_recording(open_tab, launch):
    server = launch()
    tab = open_tab("seed=1", url=server.url)
    tab.forgive(*SERVER_DOWN)
    tab.press("Share")
    tab.share_link()
    server.kill()
    tab.expect_state("offline")
    tab.page.get_by_label("Title").fill("Homework")
    server.restart()
    open_tab(url=tab.share_link()).expect_text("#caption strong", "Homework")
    expect(tab.page.get_by_label("Title")).to_have_value("Homework")
    with tab.page.expect_download() as waiting:
        tab.press("Download a recording")
    assert "<h1>Homework</h1>" in waiting.value.path().read_text("utf-8")
