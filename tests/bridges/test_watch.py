import json
import os
import re
import subprocess
import sys
import time
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn import datasets

from playground import Network

X, Y = datasets.load_wine(return_X_y=True)

pytestmark = pytest.mark.server_only


@pytest.fixture
def net():
    return Network(13, 3, [5])


@pytest.fixture
def watch(net, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    with net.watch(X, Y, block=False) as watch:
        assert opened == [watch.url]
        yield watch


@pytest.fixture
def page(watch, connect):
    client = connect(watch.url)
    assert client.command("open", address="") == []
    return client


def test_only_its_owner_can_open_it(watch, page):
    origin, secret = watch.url.rstrip("/").rsplit("/", 1)
    assert (origin.startswith("http://127.0.0.1:"), len(secret)) == (True, 32)
    others = [
        f"{origin}/{path}" for path in ("", "ws", "healthz", f"{secret[:-1]}/", f"{secret}x/")
    ]
    for request in *others, Request(watch.url, headers={"Host": "example.org"}):
        with pytest.raises(HTTPError, match=r"40[34]"):
            urlopen(request)
    page.command("share", key="a" * 32)
    assert secret not in json.dumps(page.parts["share"])
    assert "private" in page.command("present", key="a" * 32)[0]


def test_what_the_page_does_is_in_the_network(net, page):
    twin = Network(13, 3, [5])
    twin.train(X, Y, 1)
    page.command("step")
    page.wait_for("progress", epoch=1)
    assert np.array_equal(net.predict(X), twin.predict(X))
    page.command("resize", layer=0, size=9, drag=True)
    assert net.layer_sizes == (13, 5, 3)
    page.command("release")
    page.command("set", values={"learning_rate": 0.02})
    assert (net.weights[0].shape, net.settings["learning_rate"]) == ((13, 9), 0.02)
    assert net.train(X, Y, 30)[-1] < 0.1  # That rate is for the scaled rows.
    page.wait_for("progress", epoch=31)
    page.command("undo")
    assert net.epoch == 1


def test_what_the_program_does_is_in_the_page(net, page):
    net.add_layer(4)
    page.wait_for("network", sizes=[13, 5, 4, 3])
    net.biases[2][:] = 7
    net.predict(X)
    page.pull_until(lambda _: page.parts["network"]["biases"][-1] == 7)
    page.command("play")
    page.pull_until(lambda _: page.parts["progress"]["epoch"] > 2)
    seen = net.epoch
    net.predict(X)  # Only looking does not stop the page.
    page.pull_until(lambda _: page.parts["progress"]["epoch"] > seen + 5)


def test_a_drag_steers_a_training_that_the_program_runs(net, page):
    def steer(report):
        if report.epoch == 3:
            page.wait_for("progress", epoch=3)
            page.command("resize", layer=0, size=7)

    assert len(net.train(epochs=10, callback=steer)) == net.epoch == 10
    assert net.layer_sizes == (13, 7, 3)


def test_undo_takes_back_a_call_that_changed_the_scaling(net, page):
    net.train(epochs=20)
    before = net.predict(X)
    page.command("pause")
    page.command("set", values={"batch_size": 20})
    net.train(epochs=5, learning_rate=0.001)
    page.wait_for("progress", epoch=25)
    page.command("undo")
    assert np.array_equal(net.predict(X), before)


def test_a_link_from_the_page_needs_no_server(net, page):
    net.resize_layer(0, 100)
    net.train(epochs=2)
    page.command("share", key="a" * 32)
    assert "#link=" in (link := page.parts["share"]["url"])
    assert np.array_equal(Network.load(link).predict(X), net.predict(X))


def test_a_network_that_outgrows_the_page_is_left_alone_until_it_fits_again(net, page):
    net.add_layer(1024)
    net.resize_layer(0, 1024)
    page.pull_until(lambda _: "no longer follows" in str(page.parts["reply"]["problems"]))
    page.command("reseed")
    assert net.layer_sizes == (13, 1024, 1024, 3)
    net.remove_layer(1)
    page.wait_for("network", sizes=[13, 1024, 3])


def test_other_data_in_the_page_leaves_the_network_alone(net, page):
    net.train(epochs=4)
    before = net.predict(X)
    page.command("set", values={"data": "spiral"})
    page.command("step")
    assert np.array_equal(net.predict(X), before)
    page.command("undo")
    page.command("resize", layer=0, size=6)
    assert (net.epoch, net.layer_sizes) == (4, (13, 6, 3))


def test_the_page_keeps_its_rows_and_its_undo_through_a_reload(net, watch, open_tab):
    tab = open_tab(url=watch.url)
    tab.slider().fill("8")
    tab.press("Play")
    tab.wait_for_epoch(20)
    tab.press("Pause")
    tab.expect_state("paused")
    tab.page.reload()
    tab.expect_text("#epoch", str(epoch := net.epoch))
    tab.press("Step")
    tab.expect_text("#epoch", str(epoch + 1))
    assert (net.epoch, net.layer_sizes) == (epoch + 1, (13, 8, 3))
    tab.press("Undo")
    tab.expect_sizes("13,5,3")
    assert len(net.train(epochs=2)) == 2
    tab.page.goto("about:blank")


def test_a_script_waits_until_the_page_is_closed(connect):
    code = (
        "import webbrowser, playground; webbrowser.open = id; net = playground.Network(2, 1, [2]);"
        "net.watch([[0, 1], [1, 1]], [0, 1]); print(net.layer_sizes)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as script:
        with connect(script.stderr.readline().split()[-1]) as page:
            page.command("open", address="")
            page.command("resize", layer=0, size=3)
        assert script.communicate()[0] == "(2, 3, 1)\n"


CELLS = (
    "from sklearn.datasets import load_wine\nfrom playground import Network\n"
    "X, y = load_wine(return_X_y=True)\nnet = Network(13, 3, [5])\nnet.watch(X, y)",
    "print('found', net.layer_sizes, net.epoch, (net.classify(X) == y).mean() > 0.95)",
    "import time\nnet.train(epochs=40, callback=lambda _: time.sleep(0.05));",
)


@pytest.fixture
def jupyter_lab(tmp_path):
    nbformat = pytest.importorskip("nbformat")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "a.ipynb")
    flags = "--no-browser --allow-root --ip=127.0.0.1 --port=0 --IdentityProvider.token=abc"
    quiet = "--LabApp.news_url=None --LabApp.extension_manager=readonly --expose-app-in-browser"
    never = "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    folders = {
        f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")
    }
    command = [sys.executable, "-m", "jupyterlab", *f"{flags} {quiet} {never}".split()]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders) as lab:
        try:
            while not (found := list(tmp_path.glob("RUNTIME/jpserver-*-open.html"))):
                assert lab.poll() is None
                time.sleep(0.1)
            [about] = found[0].parent.glob("jpserver-*.json")
            yield f"{json.loads(about.read_text())['url']}lab/tree/a.ipynb?token=abc"
        finally:
            lab.terminate()


@pytest.mark.long
def test_it_is_live_and_steerable_inside_jupyter_lab(jupyter_lab, browser):
    with browser.new_context(viewport={"width": 1500, "height": 1300}) as context:
        (lab := context.new_page()).goto(jupyter_lab)
        lab.wait_for_function(
            "() => window.jupyterapp?.shell.currentWidget?.sessionContext"
            "?.kernelDisplayStatus === 'idle'"
        )

        def run_cell(at):
            lab.locator(".jp-CodeCell .cm-content").nth(at).click()
            lab.keyboard.press("Control+Enter")

        run_cell(0)
        page = lab.frame_locator(".jp-OutputArea iframe")
        expect(page.locator("#network")).to_have_attribute("data-layer-sizes", "13,5,3")
        page.get_by_role("slider", name="Hidden layer 1 size").fill("8")
        page.get_by_role("button", name="Play", exact=True).click()
        expect(page.locator("#accuracy")).to_have_text("100%")
        page.get_by_role("button", name="Pause", exact=True).click()
        expect(page.locator("#status")).to_have_attribute("data-state", "paused")
        epoch = int(page.locator("#epoch").inner_text())
        run_cell(1)
        outputs = lab.locator(".jp-OutputArea")
        expect(outputs.nth(1)).to_contain_text(f"found (13, 8, 3) {epoch} True")
        run_cell(2)
        expect(outputs.nth(2)).to_contain_text(re.compile(r"Training \[#+"))
        expect(page.locator("#epoch")).to_have_text(str(epoch + 40))
