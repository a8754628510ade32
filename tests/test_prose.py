"""Markdown never becomes anything but the few elements that are allowed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.formats.link import Caption
from playground.prose import read_markdown, words_of
from tests.support.client import address_of
from tests.support.host import Page

HOSTILE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "[a](javascript:alert(1))",
    "[a](JaVa&#x53;cript:alert(1))",
    "[a](//example.org)",
    "<https://example.org>",
    "![a](https://example.org/a.png)",
    r"$\href{javascript:alert(1)}{a}$",
    r"$\style{background:url(//example.org)}{a}$",
    r"$\text{<b>a</b>}$",
    r"$\class{notice}{a}$",
    "| a |\n|:-:|\n| b |",
    "```html\n<b>\n```",
]


def elements(prose):
    for node in prose:
        if not isinstance(node, str):
            yield node
            yield from elements(node["children"])


@given(st.lists(st.sampled_from([*HOSTILE, "*", "`", "$", "\n", "> ", "["]) | st.text(max_size=5)))
def test_nothing_can_run_or_fetch(pieces):
    for element in elements(read_markdown("".join(pieces))[0]):
        assert element["tag"] not in ("script", "img", "style", "iframe", "b")
        attributes = dict(element["attributes"])
        if "href" in attributes:
            assert element["tag"] == "a"
            assert attributes["href"].lower().startswith(("https://", "http://", "#"))
        assert not any(
            name.startswith(("on", "src", "style", "class", "id")) for name in attributes
        )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<b>bold</b> & co", "<b>bold</b> & co"),
        ("It costs $5 or $6.", "It costs $5 or $6."),
        (r"$a < b \times 2$", "a<b\N{MULTIPLICATION SIGN}2"),
        ("[Your bank](https://example.org/x)", "Your bank (example.org)"),
    ],
)
def test_text_stays_text(text, words):
    assert (words_of(read_markdown(text)[0]), read_markdown(text)[1]) == (words, [])


def test_a_fraction_is_mathml():
    tags = [each["tag"] for each in elements(read_markdown(r"**a** $\frac{1}{w_2}$")[0])]
    assert [each for each in tags if each != "mrow"] == (
        ["p", "strong", "math", "mfrac", "mn", "msub", "mi", "mn"]
    )


def test_a_note_is_markdown_unless_it_was_written_before_notes_were():
    page = Page()
    page.send("share", key="0" * 32, note="2*3*4\nnext")
    opened = Page(address_of(page.parts["share"]["url"])).parts["caption"]["prose"]
    assert [each["tag"] for each in elements(opened)] == ["p", "em", "br"]
    assert words_of(Caption(note="2*3*4\nnext").prose) == "2*3*4 next"


@pytest.mark.parametrize(
    "text",
    ["$" + "{" * 400 + "a" + "}" * 400 + "$", "*a **b " * 900 + "** a*" * 900, r"$\def\a{\a\a}\a$"],
    ids=["braces", "emphasis", "macro"],
)
def test_deep_nesting_can_still_be_sent_to_a_page(text):
    page = Page()
    assert page.send("draft", text=f"# A\n## B\n{text}") == []
    assert page.parts["draft"]["mistakes"][0][0] == 3


def test_a_table_is_read_unless_its_short_rows_would_swell_it():
    assert [each["tag"] for each in elements(read_markdown("a|b\n-|-\n1|2\n3")[0])].count("td") == 4
    prose, [mistake] = read_markdown("|a" * 256 + "\n" + "|-" * 256 + "\n" + "a\n" * 256)
    assert ([each["tag"] for each in elements(prose)], "too short" in mistake.sentence) == (
        ["p"],
        True,
    )
