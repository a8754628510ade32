import pytest
from playwright.sync_api import expect

from playground import Network
from tests.support.examples import XOR_X, XOR_Y
from tests.support.server import Server
from tests.support.tab import SERVER_DOWN


@pytest.mark.server_only
def test_a_run_goes_on_from_where_it_was_when_the_server_restarts(open_tab):
    with Server("--port", "0").ready() as server:
        tab = open_tab("stop=30&speed=max&play=1", url=server.url)
        tab.expect_text("#epoch", "30")
        tab.choose("Stop", "never")
        tab.slider().press("ArrowRight")
        tab.expect_fragment("layers=5&stop=never&speed=max&play=1")
        tab.page.get_by_role("slider", name="Speed").fill("5")
        tab.press("Play")
        tab.wait_for_epoch(70)

        server.kill()
        tab.expect_state("offline")
        expect(tab.page.get_by_role("button", name="Step")).to_be_disabled()
        last_seen = tab.epoch
        tab.page.evaluate("""() => {
          const epoch = document.querySelector("#epoch");
          window.epochs = [];
          new MutationObserver(() => epochs.push(Number(epoch.textContent)))
            .observe(epoch, { childList: true });
        }""")
        server.restart()
        tab.wait_for_epoch(last_seen + 10)
        tab.press("Pause")
        tab.expect_state("paused")
        assert min(tab.page.evaluate("epochs")) >= last_seen

        net = Network(2, 1, [4])
        net.train(XOR_X, XOR_Y, 30)
        net.resize_layer(0, 5)
        assert tab.text("#loss") == f"{net.train(XOR_X, XOR_Y, tab.epoch - 30)[-1]:#.3g}"
        tab.page.goto("about:blank")
    tab.forgive(*SERVER_DOWN)


def test_a_reload_keeps_a_reshaped_run(open_tab):
    tab = open_tab("speed=max&stop=100&play=1")
    tab.expect_text("#epoch", "100")
    tab.press("Add a hidden layer at position 2")
    tab.expect_text("#status", "Stopped at epoch 200, as set")
    before = tab.text("main")
    tab.page.reload()
    tab.expect_text("#status", "Stopped at epoch 200, as set")
    assert tab.text("main") == before
    assert "Weights were carried over" in before


@pytest.mark.on_site
def test_a_reload_while_training_goes_on_training(open_tab):
    tab = open_tab("stop=never&play=1")
    tab.wait_for_epoch(80)
    tab.page.reload()
    tab.wait_until_drawn()
    assert tab.epoch >= 80
    tab.wait_for_epoch(tab.epoch + 5)


def test_following_a_link_starts_afresh_even_in_the_same_tab(open_tab, page_url):
    tab = open_tab("layers=3")
    tab.press("Step")
    tab.expect_text("#epoch", "1")
    tab.page.goto(f"{page_url}elsewhere")
    tab.page.goto(f"{page_url}#layers=3")
    tab.expect_state("ready")
    tab.forgive("404")


@pytest.mark.on_site
def test_back_returns_to_the_run_that_was_there(open_tab):
    tab = open_tab("layers=4,4")
    tab.press("Step")
    tab.expect_text("#epoch", "1")
    tab.page.evaluate("location.hash = 'layers=3'")
    tab.expect_sizes("2,3,1")
    tab.page.go_back()
    tab.expect_sizes("2,4,4,1")
    assert tab.epoch == 1


def test_editing_only_the_speed_in_the_address_keeps_the_run(open_tab):
    tab = open_tab("layers=3&speed=1")
    tab.press("Step")
    tab.expect_text("#epoch", "1")
    tab.page.evaluate("location.hash = 'layers=3&speed=max'")
    tab.expect_text("#speed-text", "max")
    assert tab.epoch == 1


def test_a_bad_address_typed_while_offline_costs_no_run(open_tab, launch):
    server = launch()
    tab = open_tab("layers=3", url=server.url)
    tab.forgive(*SERVER_DOWN)
    tab.press("Step")
    tab.expect_text("#epoch", "1")
    server.kill()
    tab.expect_state("offline")
    tab.page.evaluate("location.hash = 'layers=9999'")
    server.restart()
    expect(tab.page.get_by_role("alert")).to_contain_text("layers cannot be '9999'")
    tab.expect_text("#status", "Paused at epoch 1")
