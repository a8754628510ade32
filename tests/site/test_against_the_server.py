"""A site gives what the installed program gives, and says what it cannot do."""

import re
import runpy
import subprocess
import xml.etree.ElementTree as ET
from urllib.request import urlopen

import numpy as np
import onnxruntime
import pytest
from PIL import Image
from playwright.sync_api import expect

from playground import Network
from playground.data.builtin.catalogue import DATASETS
from playground.live.host import NO_ROOMS, NO_TABLES
from playground.nn.activations import HIDDEN_ACTIVATIONS
from tests.support.examples import XOR_X
from tests.support.server import COMMAND
from tests.support.static_host import static_host
from tests.support.tables import fruit, write

pytestmark = pytest.mark.usefixtures("site")

ADDRESSES = [
    *(f"data={name}" for name in DATASETS),
    *(f"data=circle&activation={name}&optimizer=adam&rate=0.01" for name in HIDDEN_ACTIVATIONS),
    "data=spiral&layers=40,17&dropout=0.2&l1=0.001&l2=0.01&batch=100&seed=4294967295",
    "data=xor-cloud&optimizer=momentum&noise=30&samples=1000&seed=3000000000",
]


def alert(tab):
    return tab.page.get_by_role("alert").filter(visible=True, has_text=" ")


def open_file(tab, path):
    tab.page.get_by_label("A table or a saved network").set_input_files(path)


def test_every_data_set_and_activation_trains_as_on_the_server(open_tab, client):
    tab = open_tab("play=0")
    for epochs, address in enumerate(ADDRESSES, 3):
        address += f"&stop={epochs}&speed=max&hints=off&play=1"
        tab.page.evaluate("address => { location.hash = address; }", address)
        client.command("open", address=address)
        client.wait_for("progress", epoch=epochs)
        tab.expect_text("#epoch", str(epochs))
        expected = pytest.approx(float(client.progress["loss"]), rel=0.01, abs=1e-4)
        assert float(tab.text("#loss")) == expected, address


@pytest.mark.parametrize("layers", ["3", "40,40"], ids=["short", "long"])
def test_a_link_goes_from_the_site_to_a_server_and_back(open_tab, site, server, layers):
    tab = open_tab(f"data=circle&layers={layers}&stop=20&speed=max&hints=off&play=1")
    tab.expect_text("#epoch", "20")
    tab.press("Share")
    link = tab.share_link()
    assert link.startswith(f"{site.url}#link=")
    assert (len(link) > 2000) == ("so long" in tab.text("#share-promise")) == (layers != "3")
    for url in site.url, server.url:
        friend = open_tab(link.partition("#")[2], url=url)
        assert (friend.epoch, friend.text("#loss")) == (20, tab.text("#loss"))
    if layers == "3":
        friend.press("Step")
        friend.expect_text("#epoch", "21")
        friend.press("Share")
        back = open_tab(friend.share_link().partition("#")[2])
        assert (back.epoch, back.text("#loss")) == (21, friend.text("#loss"))


@pytest.mark.chromium_only
def test_a_run_too_large_for_any_link_goes_as_a_file(open_tab):
    tab = open_tab("layers=128,128,128")
    tab.press("Step")
    tab.press("Share")
    expect(alert(tab)).to_contain_text("too large for a link")
    assert Network.load(tab.download("Download it as a file").path()).epoch == 1


@pytest.mark.chromium_only
def test_every_export_agrees_with_the_network(open_tab, tmp_path):
    tab = open_tab("speed=max&play=1")
    tab.expect_state("learned")
    tab.press("Export")
    files = {}
    for label in tab.page.locator(".formats button").all_inner_texts():
        download = tab.download(label)
        download.save_as(path := tmp_path / download.suggested_filename)
        files[path.suffix] = path
    assert set(files) == {".nnp", ".onnx", ".py", ".html", ".svg", ".png", ".csv"}

    inputs = np.array(XOR_X, np.float32)
    expected = pytest.approx(Network.load(files[".nnp"]).predict(inputs).ravel(), abs=1e-5)
    assert (
        onnxruntime.InferenceSession(files[".onnx"]).run(None, {"input": inputs})[0].ravel()
        == expected
    )
    assert np.ravel(runpy.run_path(files[".py"])["predict"](inputs)) == expected
    assert files[".csv"].read_text().splitlines()[-1].startswith("235,")
    assert ET.parse(files[".svg"]).getroot().tag.endswith("svg")
    with Image.open(files[".png"]) as picture:
        assert len(picture.getcolors(10**6)) > 500
    tab.forgive("Asked for file:")
    tab.page.goto(files[".html"].as_uri())
    tab.wait_until_drawn()
    tab.expect_text("#epoch", "235")


def test_a_tables_network_opens_and_trains_on_but_a_table_needs_the_program(open_tab, tmp_path):
    net = Network.from_table(table := write(tmp_path, fruit()), hidden=[5])
    net.train(epochs=7)
    net.save(tmp_path / "net.nnp", with_rows=True)
    tab = open_tab("play=0")
    open_file(tab, table)
    expect(alert(tab)).to_have_text(NO_TABLES)
    open_file(tab, tmp_path / "net.nnp")
    tab.expect_text("#epoch", "7")
    tab.press("Step")
    tab.expect_text("#epoch", "8")
    assert float(tab.text("#loss")) == pytest.approx(net.train(epochs=1)[-1], rel=0.01)


def test_rooms_say_that_they_need_the_program(open_tab):
    tab = open_tab("room=abcdefghijkl")
    expect(alert(tab)).to_contain_text(NO_ROOMS)
    tab.press("Present")
    assert tab.page.get_by_role("dialog").inner_text().endswith(NO_ROOMS)


@pytest.mark.chromium_only
def test_a_worker_that_crashes_is_replaced_and_the_run_goes_on(open_tab):
    tab = open_tab("layers=3")
    tab.press("Step")
    tab.expect_text("#epoch", "1")
    tab.forgive("a crash")
    with tab.page.expect_worker():
        tab.page.workers[0].evaluate("setTimeout(() => { throw new Error('a crash'); })")
    tab.press("Step")
    tab.expect_text("#epoch", "2")


def test_the_folder_has_each_librarys_licence(open_tab, site):
    href = open_tab("play=0").page.locator("a[href*=licences]").get_attribute("href")
    sections = urlopen(site.url + href).read().decode("utf-8-sig").split("=== ")[1:]
    texts = dict(section.split(" ===", 1) for section in sections)
    for name in "pyodide", "CPython", "plotly", "numpy", "pydantic-core", "Neural Playground":
        assert any(name in title for title in texts)
    assert all("licen" in text.lower() or "permission" in text.lower() for text in texts.values())


@pytest.mark.chromium_only
def test_a_site_holds_a_given_network_and_lesson_and_replaces_only_its_own_files(
    open_tab, tmp_path
):
    net = Network.from_table(write(tmp_path, fruit()), hidden=[128, 128])
    net.train(epochs=3)
    net.save(tmp_path / "net.nnp")
    files = tmp_path / "a site" / "playground-files"
    files.mkdir(parents=True)
    for name in "main-0123456789ab.js", "notes.txt":
        (files / name).write_text("older")
    (tmp_path / "week.md").write_text("# Week <1>\n## Look\n@setup layers=7\n@goal 90%")
    flags = "--open", "net.nnp", "--lesson", "week.md"
    subprocess.run([*COMMAND, "site", "a site", *flags], cwd=tmp_path, check=True)
    assert [it.name for it in files.iterdir() if it.read_bytes() == b"older"] == ["notes.txt"]

    with static_host(files.parent) as host:
        with host.obstruct("/python-"):
            tab = open_tab(url=host.url, waits=False)
            tab.expect_text("#epoch", "3")
        tab.wait_until_drawn()
        tab.page.reload()
        tab.slider().press("ArrowLeft")
        expect(tab.network).to_have_attribute("data-layer-sizes", re.compile(",127,128,"))
        tab.press("Lessons")
        tab.press("Week <1>")
        tab.expect_sizes("2,7,1")
        tab.expect_fragment("lesson=week")
