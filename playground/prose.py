"""Markdown with maths, as a tree of elements that the page builds one by one.

No HTML is ever parsed, and only the tags and attributes listed here get through. So a writer's
text cannot run a script, or make the page ask another host for anything.
"""

import html
import re
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from playground.frames import Element, Prose

if TYPE_CHECKING:
    from xml.etree import ElementTree

    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

MAX_FORMULA = 1000

_MOST_DEPTH = 40
_TAGS = {
    *("p", "em", "strong", "s", "ul", "ol", "li", "blockquote", "hr"),
    *("table", "thead", "tbody", "tr", "th", "td"),
}
_MATH_TAGS = {
    *("math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot", "mstyle"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
    "mphantom",
}
_MATH_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "accent", "linethickness", "columnalign"),
    *("stretchy", "fence", "form", "largeop", "movablelimits", "width"),
}
# A few macros that expand to one another could take any amount of time and memory.
_DEFINITION = re.compile(r"\\(?:\w*command|\w*environment|[gex]?def|let|Declare\w*)(?![a-zA-Z])")


class Mistake(NamedTuple):
    line: int
    """Counted from 1."""
    sentence: str


@cache
def _parser(*, has_tables: bool) -> MarkdownIt:
    from markdown_it import MarkdownIt  # A static site fetches these only when they are needed.
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    markdown = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
    markdown.enable(["table"] if has_tables else [])
    markdown.disable("reference")  # A long address could be used again thousands of times.
    # With these options, "$5 or $6" is about money.
    strict = {"allow_labels": False, "allow_space": False, "allow_digits": False}
    return markdown.use(dollarmath_plugin, double_inline=True, **strict)


def _element(tag: str, *children: str | Element, **attributes: str) -> Element:
    return {"tag": tag, "attributes": attributes, "children": list(children)}


def _math_element(node: ElementTree.Element) -> Element:
    text = html.unescape(node.text or "")
    if node.tag == "mi" and re.match(r"\\[a-zA-Z]", text):
        raise ValueError(f"{text} is not a command that the playground knows")
    attributes = {name: it for name, it in node.attrib.items() if name in _MATH_ATTRIBUTES}
    children: Prose = [*([text] if text else []), *map(_math_element, node)]
    return _element(node.tag if node.tag in _MATH_TAGS else "mrow", *children, **attributes)


def _math(formula: str, display: str) -> Element:
    from latex2mathml.converter import convert_to_element

    if len(formula) > MAX_FORMULA:
        raise ValueError(f"it has over {MAX_FORMULA:,} characters")
    if _DEFINITION.search(formula):
        raise ValueError("it defines a command")
    bare = re.sub(r"\\.", "", formula)
    if bare.count("{") != bare.count("}"):
        raise ValueError("its braces are not in pairs")
    try:
        tree = convert_to_element(formula, display=display)
    except Exception:  # Its errors have no common base, and most have no message.
        raise ValueError("a part of it is missing or out of place") from None
    return _math_element(tree)


class _Reader:
    def __init__(self, *, keeps_breaks: bool) -> None:
        self.mistakes: list[Mistake] = []
        self._keeps_breaks, self._line = keeps_breaks, 1

    def children(self, node: SyntaxTreeNode) -> Prose:
        return [each for child in node.children for each in self._read(child)]

    def _read(self, node: SyntaxTreeNode) -> Prose:
        self._line = node.map[0] + 1 if node.map else self._line
        match node.type:
            case "text":
                return [node.content]
            case "softbreak" | "hardbreak":
                self._line += 1
                is_kept = self._keeps_breaks or node.type == "hardbreak"
                return [_element("br"), "\n"] if is_kept else ["\n"]
            case "code_inline":
                return [_element("code", node.content)]
            case "fence" | "code_block":
                return [_element("pre", node.content)]
            case "math_inline" | "math_inline_double" | "math_block":
                return [self._formula(node)]
            case "heading":  # The page has headings of its own, and these must not outrank them.
                return [_element("p", _element("strong", *self.children(node)))]
            case "link":
                return self._link(str(node.attrs["href"]), self.children(node))
            case "image":
                self._note("A picture would be fetched from elsewhere, so none can be shown.")
                return self.children(node)
            case "ordered_list":
                return [_element("ol", *self.children(node), start=str(node.attrs.get("start", 1)))]
        if node.tag in _TAGS and not node.hidden:
            return [_element(node.tag, *self.children(node))]
        return self.children(node)

    def _formula(self, node: SyntaxTreeNode) -> Element:
        try:
            return _math(node.content, "inline" if node.type == "math_inline" else "block")
        except ValueError as error:
            self._note(f"The formula cannot be read: {error}.")
            return _element("code", node.content)

    def _link(self, address: str, words: Prose) -> Prose:
        if address.startswith("#"):
            return [_element("a", *words, href=address)]
        try:
            parts = urlsplit(address)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            self._note("A link has to start with https://, http:// or #.")
            return words
        link = _element("a", *words, href=address, target="_blank", rel="noopener noreferrer")
        # The words may say anything, so the reader is shown where it really leads.
        return [link] if words == [address] else [link, f" ({parts.hostname})"]

    def _note(self, sentence: str) -> None:
        self.mistakes.append(Mistake(self._line, sentence))


def _is_shallow(prose: Prose) -> bool:
    for _ in range(_MOST_DEPTH):
        prose = [child for node in prose if not isinstance(node, str) for child in node["children"]]
    return not prose


def _most_cells(text: str) -> int:
    """A table's short rows are filled out, so a few characters could make very many cells."""
    blocks = (block.split("\n") for block in re.split(r"\n[ \t]*\n", re.sub(r"\r\n?", "\n", text)))
    return sum(len(lines) * max(line.count("|") for line in lines) for lines in blocks)


def read_markdown(text: str, *, keeps_breaks: bool = False) -> tuple[Prose, list[Mistake]]:
    """Whatever is a mistake is shown as plain text."""
    from markdown_it.tree import SyntaxTreeNode

    reader, has_tables = _Reader(keeps_breaks=keeps_breaks), _most_cells(text) <= len(text)
    if not has_tables:
        reader.mistakes.append(Mistake(1, "A table here has rows that are far too short."))
    with suppress(RecursionError):
        prose = reader.children(SyntaxTreeNode(_parser(has_tables=has_tables).parse(text)))
        if _is_shallow(prose):
            return prose, reader.mistakes
    return [text], [Mistake(1, "This text is nested too deeply.")]


def verbatim_lines(text: str) -> set[int]:
    """The numbers of the lines that are inside a block of code or maths."""
    tokens = _parser(has_tables=False).parse(text)
    blocks = [each.map for each in tokens if each.type in ("fence", "math_block") and each.map]
    return {at + 1 for start, end in blocks for at in range(start, end)}


def plain_prose(text: str) -> Prose:
    lines = [each for line in text.split("\n") for each in (_element("br"), "\n", line)]
    return [_element("p", *lines[2:])] if text else []


def words_of(prose: Prose) -> str:
    """For a preview, which can show only plain text."""

    def text(node: str | Element) -> str:
        if isinstance(node, str):
            return node
        gap = " " if node["tag"] in ("p", "br", "li", "td", "th", "pre") else ""
        return "".join(map(text, node["children"])) + gap

    return " ".join("".join(map(text, prose)).split())
