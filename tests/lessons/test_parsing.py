import json
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.errors import InputError
from playground.formats.link import stream_as_text
from playground.lessons.catalogue import address_of, open_address, open_file
from playground.lessons.parsing import read_draft, read_lesson
from playground.prose import words_of
from tests.support.examples import parameters
from tests.support.host import Page

LESSON = """# Köln's first week

Welcome.

## Guess
Is $x^2$ enough?
- [ ] No
- [x] Yes

@setup data=circle&layers=3
@wait epoch >= 1,000 and accuracy > 90%
@hint One line
  and another.

```
@wait this = is only shown
## So is this
```

## Win
@setup https://example.org/#data=circle
@goal 95%
@features x, y, xx
@limit 20
"""


def test_a_lesson_is_read_whole():
    lesson = read_lesson(LESSON)
    first, last = (step.fields() for step in lesson.steps)
    assert (lesson.title, first["right"], len(first["choices"])) == ("Köln's first week", [1], 2)
    assert words_of(first["text"]) == (
        "Welcome. Is x2 enough? @wait this = is only shown ## So is this"
    )
    assert words_of(first["hint"]) == "One line and another."
    assert first["waitsFor"] == [
        "The epoch is at least 1,000.",
        "The training accuracy is above 90%.",
    ]
    assert last["rules"][1:3] == ["Use only x, y and x².", "Use at most 20 parameters."]


@pytest.mark.parametrize(
    "data",
    [
        LESSON.encode("utf-8-sig"),
        LESSON.encode("utf-16"),
        LESSON.encode("cp1252"),
        LESSON.replace("\n", "\r\n").encode(),
        LESSON.replace("\n", "\r").encode(),
    ],
    ids=range(5),
)
def test_a_file_is_the_same_lesson_however_it_was_saved(data):
    assert open_file(data)[1:] == open_file(LESSON.encode())[1:]


@pytest.mark.parametrize(
    ("right", "slip", "line", "words"),
    [
        ("# Köln's first week", "Week 1", 1, "starts with its title"),
        ("Welcome.", "@point play", 3, "belongs in a step"),
        ("## Win", "# Win", 20, "one title"),
        ("$x^2$", r"$\frac{x$", 6, "braces"),
        ("$x^2$", r"$\alpah$", 6, r"\alpah is not a command"),
        ("Is $x^2$", "See\nthis ![cat](https://example.org/a.png)", 7, "picture"),
        ("Is $x^2$", "[mail](mailto:a@example.org)", 6, "has to start with"),
        ("[x]", "[ ]", 7, "[x] before a right one"),
        ("data=circle&", "data=cirle&", 10, "cirle"),
        ("data=circle&", "data=file&", 10, "holds no rows"),
        ("@wait epoch", "@wiat epoch", 11, "Did you mean @wait?"),
        ("accuracy > 90%", "acuracy > 90%", 11, "Did you mean accuracy?"),
        ("90%", "90", 11, "from 0% to 100%"),
        ("epoch >= 1,000", "layers > 2", 11, "use units or depth"),
        ("epoch >= 1,000", "__import__('os')", 11, "a name, a sign and a value"),
        ("epoch >= 1,000", "optimizer = adm", 11, "adm"),
        ("@hint One", "@point plai\n@hint One", 12, "Did you mean play?"),
        ("@hint One", "@setup data=xor\n@hint One", 12, "already, on line 10"),
        ("@hint One", "@goal 9%\n@hint One", 12, "last step"),
        ("#data=circle", "s/abcdefgh", 21, "short link"),
        ("@goal 95%", "", 23, "needs a @goal"),
        ("x, y, xx", "xx", 23, "not among these"),
        ("@limit 20", "@limit few", 24, "few"),
        ("@limit 20", "@rank speed", 24, "score or parameters"),
        ("Welcome.", "\n" * 7 + "a" * 40_000, 10, "limit of 40,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_reported_by_its_line(right, slip, line, words):
    [mistake] = read_draft(LESSON.replace(right, slip))[1]
    assert mistake.line == line
    assert words in mistake.sentence


@given(st.lists(st.sampled_from([*LESSON.splitlines(), "$$", "#", "##", "@", "@goal"]) | st.text()))
def test_any_text_gives_a_lesson_or_mistakes_on_its_own_lines(lines):
    lesson, mistakes = read_draft("\n".join(lines))
    assert all(1 <= line <= lesson.source.count("\n") + 1 for line, _ in mistakes)
    assert mistakes or json.dumps([step.fields() for step in lesson.steps])


def test_a_link_holds_the_lesson_and_one_from_the_first_release_still_opens():
    assert open_address(address_of(LESSON)).lesson.source == LESSON
    stored = (Path(__file__).parents[1] / "fixtures/lesson-link-1.txt").read_text().strip()
    assert open_address(stored).lesson.source == LESSON


@pytest.mark.parametrize(
    ("address", "words"),
    [
        (address_of(LESSON)[:-9], "cut short"),
        (f"lesson-text={stream_as_text(zlib.compress(bytes(10**7)))}", "largest lesson"),
        ("lesson=../course/start", "lesson cannot be"),
    ],
    ids=["cut", "swollen", "path"],
)
def test_a_bad_lesson_link_costs_nothing(address, words):
    page = Page("layers=7")
    assert words in page.send("open", address=address)[0]
    assert page.run.model.sizes == (2, 7, 1)
    with pytest.raises(InputError):
        open_address(address)


@pytest.mark.parametrize("with_weights", [False, True])
def test_the_run_on_screen_becomes_a_set_up(with_weights):
    page = Page("data=moons&layers=3&tab=space").train(5)
    page.send("take-setup", with_weights=with_weights)
    student = Page(address_of(f"# A\n## B\n{page.parts['excerpt']['text']}"))
    assert (student.run.settings, student.parts["study"]["tab"]) == (page.run.settings, "space")
    assert (parameters(student.run.model) == parameters(page.run.model)).all() == with_weights
