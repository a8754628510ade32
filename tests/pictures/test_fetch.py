"""`playground fetch`, against a server on this computer that has small stand-ins for the files."""

import gzip
import hashlib
import struct
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest

from playground.data.builtin import catalogue, pictures
from playground.data.pictures.downloads import DOWNLOADS, FILES, Download
from playground.page.markup import Preview, render_page
from tests.support.host import Page


def idx(array):
    sizes = struct.pack(f">{array.ndim}I", *array.shape)
    return gzip.compress(bytes([0, 0, 8, array.ndim]) + sizes + array.astype(np.uint8).tobytes())


RANDOM = np.random.RandomState(0)
ARRAYS = [it for n in (50, 20) for it in (RANDOM.randint(0, 256, (n, 28, 28)), np.arange(n) % 10)]


@pytest.fixture
def host(tmp_path, monkeypatch):
    folder, asked = tmp_path / "host", []
    folder.mkdir()
    for name, array in zip(FILES, ARRAYS, strict=True):
        (folder / name).write_bytes(idx(array))

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.folder, server.asked = folder, asked
        server.url = f"http://127.0.0.1:{server.server_port}/"
        sums = tuple(hashlib.sha256((folder / each).read_bytes()).hexdigest() for each in FILES)
        for name in DOWNLOADS:
            monkeypatch.setitem(DOWNLOADS, name, Download(server.url, sums))
        monkeypatch.setenv("PLAYGROUND_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
    catalogue.load.cache_clear()
    pictures._fetched.cache_clear()


@pytest.mark.parametrize("name", DOWNLOADS)
def test_a_set_is_downloaded_once_when_asked_and_then_appears(name, host, run):
    tile, page = f'name="data" value="{name}"', Page()
    assert tile not in render_page(Preview(), 5)
    assert f"run: playground fetch {name}" in page.send("set", values={"data": name})[0]
    assert f"run: playground fetch {name}" in Page(f"data={name}").problems[0]
    assert host.asked == []

    for _ in range(2):
        assert f"#data={name}" in run(f"fetch {name}")
    assert host.asked == [f"/{each}" for each in FILES]
    assert tile in render_page(Preview(), 5)
    page.set(data=name)
    train, test = page.train(2).run.dataset.scored
    assert np.array_equal(np.rint(255 * train.inputs), ARRAYS[0].reshape(50, -1))
    assert np.array_equal(test.targets.argmax(axis=1), ARRAYS[3])


def test_a_file_that_is_wrong_or_missing_is_not_kept_and_a_second_try_goes_on(host, run, tmp_path):
    last = host.folder / FILES[-1]
    right = last.read_bytes()
    last.write_bytes(idx(np.zeros(20)))
    assert "does not have the checksum" in run("fetch mnist", fails=True)
    last.unlink()
    assert "404" in run(f"fetch mnist --mirror {host.url}", fails=True)
    assert {each.name for each in (tmp_path / "data/mnist").iterdir()} == set(FILES[:-1])
    assert "not been downloaded" in Page("data=mnist").problems[0]

    last.write_bytes(right)
    run("fetch mnist")
    (tmp_path / "data/mnist" / FILES[0]).write_bytes(right[:20])
    assert "are damaged" in Page("data=mnist").problems[0]
    run("fetch mnist")
    assert Page("data=mnist").problems == []
