"""What `playground site` decides before it builds. None of this needs npm."""

from pathlib import Path

import pytest
import yaml

from playground.packing import unpack
from playground.site import packages
from playground.site.first_run import added_lessons, first_run
from playground.site.opening import record
from tests.support.client import read_frame
from tests.support.host import Page


def test_whatever_is_missing_is_named(run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "Node.js with npm" in run("site out", fails=True)
    monkeypatch.setattr(packages, "find_spec", lambda _: None)
    assert 'pip install ".[site]"' in run("site out", fails=True)
    assert not Path("out").exists()


def test_someone_elses_page_is_not_replaced(run, monkeypatch):
    monkeypatch.setattr(packages, "check_tools", lambda: None)
    Path("index.html").write_text("My home page")
    assert "--force" in run("site .", fails=True)
    assert Path("index.html").read_text() == "My home page"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("fruit.csv", "is not a saved network"),
        ("gone.nnp", "Cannot read 'gone.nnp'"),
        ("https://class.example/s/abcdefghijkl", "export a saved network"),
        ("https://class.example/#room=abcdefghijkl", "Rooms need"),
        ("#link=eNrz8wvwYWRgYFAC", "cut short"),
        ("data=spirl", "spirl"),
    ],
)
def test_what_cannot_be_opened_is_refused(run, given, words):
    assert words in run(f"site out --open {given}", fails=True)


@pytest.mark.parametrize(
    ("given", "address"),
    [
        ("http://localhost:8000/#layers=4%2C2&play=1", "layers=4,2&play=1"),
        ("lesson=luck", "lesson=luck"),
        ("https://playground.tensorflow.org/#dataset=spiral&networkShape=5", "layers=5"),
    ],
)
def test_a_link_gives_the_address_that_visitors_start_at(given, address):
    assert address in first_run(given).address


def test_a_lesson_of_ones_own_is_checked_named_by_its_file_and_can_come_first(run):
    Path("Wöche 1.md").write_text("# Week one\n## Look\nHello.", "utf-8")
    lessons = added_lessons(["Wöche 1.md"])
    first = first_run("lesson=woche-1", lessons)
    assert (first.address, *first.preview) == ("lesson=woche-1", "Week one", "Hello.")
    assert first_run("Wöche 1.md").address.startswith("lesson-text=")
    Path("luck.md").write_text("# Mine\n## Look")
    assert "called luck already" in run("site out --lesson luck.md", fails=True)
    Path("bad.md").write_text("# Mine\n## Look\n@wait luck = 1")
    assert "Line 3:" in run("site out --lesson bad.md", fails=True)


def test_a_links_title_becomes_the_sites():
    page = Page()
    page.send("share", key="0" * 32, title="Week 1")
    link = page.parts["share"]["url"]
    first = first_run(link)
    assert (first.address, first.preview.title) == (link.partition("#")[2], "Week 1")


def test_the_workflow_publishes_the_folder_that_it_builds():
    text = (Path(__file__).parents[2] / ".github/workflows/pages.yml").read_text()
    *_, build, upload = yaml.safe_load(text)["jobs"]["build"]["steps"]
    assert build["run"].split()[:3] == ["playground", "site", upload["with"]["path"]]


def test_the_recording_of_a_fast_run_is_quick_to_catch_up_with():
    recorded = unpack(record("speed=max&stop=never&play=1"))[0]
    last = read_frame(recorded["bytes"].tobytes())["progress"]["epoch"]
    assert 1000 < last < 2_000_000
