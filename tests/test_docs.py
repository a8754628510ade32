import re
from pathlib import Path
from textwrap import dedent

import pytest

from docs import settings_table
from playground.lessons.catalogue import CHALLENGES, COURSE
from playground.lessons.checks import MEASURES
from playground.lessons.parsing import read_lesson

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(code, id=page.name)
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_runs_and_its_assertions_hold(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {})


def test_the_manual_lists_every_setting_as_it_is_declared():
    assert settings_table.table() in settings_table.PAGE.read_text(encoding="utf-8")


def test_the_teachers_page_has_a_lesson_that_works_and_names_every_check_and_lesson():
    text = (ROOT / "docs/teaching.md").read_text("utf-8")
    [example] = re.findall(r"```markdown\n(.*?)```", text, re.DOTALL)
    assert read_lesson(dedent(example)).challenge.ranked_by == "parameters"
    assert [name for name in (*MEASURES, *COURSE, *CHALLENGES) if f"`{name}`" not in text] == []


def test_the_animation_is_small():
    assert (ROOT / "docs/playground.webp").stat().st_size < 2_000_000


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings
            ]


@pytest.mark.parametrize(
    ("right", "slip", "shown"),
    [
        ("@ W2.T", "@ W2[::-1].T", r"W1 moved \[(?!1\. 1\.).*W2 moved \[1\. 1\.\]"),
        ("W2 - rate * hidden.T @ delta2", "W2", r"W1 moved \[1\..*W2 moved \[[-0. ]+\]"),
        ("rate=0.5):", "rate=0.5 / 4):", r"W1 moved \[0\.25 0\.25.*b2 moved \[0\.25\]"),
    ],
)
def test_a_slip_in_backpropagation_shows_as_the_manual_says(right, slip, shown, capsys):
    [code] = [each.values[0] for each in EXAMPLES if each.id == "backpropagation.md"]
    with pytest.raises(AssertionError):
        exec(code.replace(right, slip), {})
    assert re.search(shown, capsys.readouterr().out, re.DOTALL)
