import compileall
import signal
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from playground import cli
from tests.support import chromium, firefox
from tests.support.client import Client
from tests.support.server import Server
from tests.support.static_host import static_host
from tests.support.tab import Tab
from tests.support.tables import fruit, write

# No deadline: the first example of a session may be the one that compiles the kernels.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
expect.set_options(timeout=30_000)


def pytest_addoption(parser):
    text = "run the browser tests, and tests/site, on a folder that `playground site` has written"
    parser.addoption("--site", type=Path, metavar="FOLDER", help=text)
    parser.addoption("--firefox", action="store_true", help="use Firefox, and not Chromium")


def pytest_sessionstart():
    """Many tests start the program. Where Python writes no bytecode, each would compile it all."""
    compileall.compile_dir(Path(cli.__file__).parents[1], quiet=1)


def pytest_itemcollected(item):
    needs = {*item.fixturenames, *(marker.name for marker in item.iter_markers())}
    if {"server", "launch", "browser", "site", "long"} & needs:
        item.add_marker("slow")
    if "site" in needs or (item.path.parent.name == "site" and "browser" in needs):
        item.add_marker("on_site")
    if item.config.option.site and {"launch", "server_only"} & needs:
        item.add_marker(pytest.mark.skip(reason="A static site has no server."))
    if item.config.option.firefox and "chromium_only" in needs:
        item.add_marker(pytest.mark.skip(reason="Playwright cannot do this in Firefox."))
    if not item.config.option.site and "site" in needs:
        item.add_marker(pytest.mark.skip(reason="This needs --site."))


@pytest.fixture(scope="session")
def site(pytestconfig):
    with static_host(pytestconfig.option.site.resolve()) as host:
        yield host


@pytest.fixture(scope="session")
def page_url(request):
    return request.getfixturevalue("site" if request.config.option.site else "server").url


@pytest.fixture(scope="session")
def server():
    with Server("--port", "0").ready() as running:
        yield running
    assert "Traceback" not in running.output, running.output


@pytest.fixture
def launch():
    """Starts a server with these flags and variables. The test fails if it logs a traceback."""
    servers = []
    with ExitStack() as stack:

        def launch_(*flags, **env):
            servers.append(stack.enter_context(Server("--port", "0", *flags, env=env)))
            return servers[-1].ready()

        yield launch_
    assert not [each.output for each in servers if "Traceback" in each.output]


@pytest.fixture
def connect():
    with ExitStack() as stack:
        yield lambda url, **options: stack.enter_context(Client(url, **options))


@pytest.fixture
def client(server, connect):
    return connect(server.url)


@pytest.fixture(scope="session")
def browser(pytestconfig):
    with sync_playwright() as playwright:
        yield (firefox.launch if pytestconfig.option.firefox else chromium.launch_for_tests)(
            playwright
        )


@pytest.fixture(scope="session")
def warm(browser, page_url, pytestconfig):
    """Gives the profile for a test's first tab, its second, and so on."""
    if not (pytestconfig.option.site or pytestconfig.option.firefox):
        return cache(lambda _at: chromium.WarmProfile(browser, page_url))
    return None


@pytest.fixture
def open_tab(browser, page_url, warm):
    """Opens a tab at a fragment. The test fails if the tab logs an error or leaves the origin.

    Each tab starts with empty storage that no other shares, and is 1280 by 720 unless told.
    """
    tabs, profiles = [], []

    def open_(fragment="", *, url=page_url, waits=True, **options):
        is_plain = warm and url.startswith(page_url) and options.keys() <= {"viewport"}
        profiles.append(warm(len(tabs)) if is_plain else None)
        page = (profiles[-1].context if is_plain else browser.new_context(**options)).new_page()
        if is_plain and options:
            page.set_viewport_size(options["viewport"])
        tabs.append(Tab(page, url, fragment, waits))
        return tabs[-1]

    yield open_
    faults = [
        fault
        for tab in tabs
        for fault in tab.faults
        if not any(words in fault for words in tab.forgiven)
    ]
    for tab, profile in zip(tabs, profiles, strict=False):
        if profile:
            profile.clear()
        else:
            tab.page.context.close()
    assert faults == []


@pytest.fixture
def run(monkeypatch, tmp_path, capfd):
    """Runs the command in this process, beside fruit.csv. Returns what it printed, or its error."""
    write(tmp_path, fruit())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr("logging.Logger.setLevel", lambda *_: None)

    def run_(line, *, fails=False):
        monkeypatch.setattr(sys, "argv", ["playground", *line.split()])
        with pytest.raises(SystemExit) as ending:
            cli.main()
        out, err = capfd.readouterr()
        assert bool(ending.value.code) == fails, ending.value.code
        return (err.strip() or ending.value.code) if fails else out

    return run_


@pytest.fixture(autouse=True)
def _own_state_folder(monkeypatch, tmp_path_factory):
    """The checksums of exported files stay out of the developer's own folder."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
