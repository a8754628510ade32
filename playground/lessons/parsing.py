"""Reading a lesson's Markdown. `docs/teaching.md` describes the format."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import NamedTuple

from playground.data.features import possible_features
from playground.errors import InputError, either, refusal
from playground.experiment.playback import HIDEABLE, TABS
from playground.experiment.settings import Settings
from playground.formats.link import MAX_TITLE
from playground.frames import Prose
from playground.lessons.challenge import Challenge
from playground.lessons.checks import number, read_check, share
from playground.lessons.lesson import Lesson, Step
from playground.lessons.setups import Setup
from playground.prose import Mistake, read_markdown, verbatim_lines

MAX_LESSON_LENGTH, MOST_STEPS = 40_000, 40
MOST_CHOICES, MOST_CHECKS = 8, 12

_WITHOUT_CONTROL = "header", "depth", "table", "points", "rows", "doodles", "examples"
POINTABLE = [
    *(name for name in HIDEABLE if name not in _WITHOUT_CONTROL),
    *(f"tab-{name}" for name in TABS),
    "network",
    "input",
    "plane",
]
"""What `@point` can name."""

_RULES = "goal", "features", "limit", "rank"
_INSTRUCTIONS = "setup", "point", "wait", "hint", "then", *_RULES
_REPEATABLE = "point", "wait", "choice", "right"
_INSTRUCTION = re.compile(r" {0,3}@([\w-]*):?\s*(.*)")
_CHOICE = re.compile(r" {0,3}[-*] \[([ xX]?)\]\s+(.*)")
_HEADING = re.compile(r"(##?)(?:\s+(.*)|$)")
_MOST_MISTAKES = 20


class _Instruction(NamedTuple):
    line: int
    name: str
    text: str


@dataclass
class _Section:
    """A heading and what follows it."""

    line: int
    level: str
    title: str
    lines: list[str] = field(default_factory=list)
    """Instructions are left as blank lines, so that each line keeps its number."""
    instructions: list[_Instruction] = field(default_factory=list)


def _sections(text: str) -> list[_Section]:
    """The first is whatever comes before any heading."""
    verbatim = verbatim_lines(text)
    sections, continues = [_Section(0, "", "")], False
    for at, line in enumerate(text.split("\n"), 1):
        section, plain = sections[-1], "" if at in verbatim else line.rstrip()
        if heading := _HEADING.fullmatch(plain):
            sections.append(_Section(at, heading[1], heading[2] or ""))
            continues = False
            continue
        if found := _INSTRUCTION.fullmatch(plain):
            section.instructions.append(_Instruction(at, found[1].lower(), found[2]))
        elif found := _CHOICE.fullmatch(plain):
            name = "right" if found[1].strip() else "choice"
            section.instructions.append(_Instruction(at, f"[{name}]", found[2]))
        elif continues and plain.startswith(("  ", "\t")):
            last = section.instructions.pop()
            section.instructions.append(last._replace(text=f"{last.text}\n{plain.strip()}"))
        else:
            section.lines.append(line)
            continues = False
            continue
        section.lines.append("")
        continues = True
    return sections


def _check_name(what: str, name: str, names: list[str] | tuple[str, ...], sign: str = "") -> None:
    if name not in names:
        guess = get_close_matches(name, names, 1)
        known = either(*(sign + each for each in names))
        advice = f"Did you mean {sign}{guess[0]}?" if guess else f"Use {known}."
        raise InputError(f"There is no {what} called {sign}{name[:40]}. {advice}")


class _Reader:
    def __init__(self) -> None:
        self.mistakes: list[Mistake] = []

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """A mistake ends only what is read within this block."""
        try:
            yield
        except InputError as error:
            self.mistakes.append(Mistake(line, str(error)))

    def prose(self, text: str, first_line: int) -> Prose:
        prose, mistakes = read_markdown(text)
        self.mistakes += [Mistake(first_line + line - 1, words) for line, words in mistakes]
        return prose

    def title(self, section: _Section) -> str:
        if not 0 < len(section.title) <= MAX_TITLE:
            sentence = f"A heading needs from 1 to {MAX_TITLE} characters."
            self.mistakes.append(Mistake(section.line, sentence))
        return section.title[:MAX_TITLE]

    def step(self, section: _Section, *, is_last: bool) -> Step:
        step = Step(self.title(section), self.prose("\n".join(section.lines), section.line + 1))
        seen: dict[str, _Instruction] = {}
        for each in section.instructions:
            with self.at(each.line):
                if not each.name.startswith("["):
                    _check_name("instruction", each.name, _INSTRUCTIONS, "@")
                if each.name in seen and each.name.strip("[]") not in _REPEATABLE:
                    raise InputError(
                        f"This step has @{each.name} already, on line {seen[each.name].line}."
                    )
                seen.setdefault(each.name, each)
                if not each.text:
                    raise InputError(f"@{each.name} needs something after it, on the same line.")
                self._follow(step, each)
        if step.choices and not (step.right and len(step.choices) > 1):
            line = min(each.line for name, each in seen.items() if name.startswith("["))
            sentence = "A question needs at least two choices, with [x] before a right one."
            self.mistakes.append(Mistake(line, sentence))
        if rules := {name: each for name, each in seen.items() if name in _RULES and each.text}:
            with self.at(rules.get("goal", min(rules.values())).line):
                if "goal" not in rules:
                    raise InputError("This rule belongs to a challenge, so its step needs a @goal.")
                if not is_last:
                    raise InputError("Only a lesson's last step can have a @goal.")
                if "setup" not in seen:
                    raise InputError("A step with a @goal needs a @setup, which fixes the data.")
                if step.setup:
                    step.challenge = self._challenge(step.setup, rules)
        return step

    def _follow(self, step: Step, instruction: _Instruction) -> None:
        line, name, text = instruction
        if name == "setup":
            step.setup = Setup.read(text.replace("\n", ""))
        elif name == "point":
            for each in re.findall(r"[^\s,]+", text):
                _check_name("control", each, POINTABLE)
                step.points_at.append(each)
        elif name == "wait":
            step.checks += map(read_check, " ".join(text.split()).split(" and "))
            if len(step.checks) > MOST_CHECKS:
                raise InputError(f"A step can wait for at most {MOST_CHECKS} things.")
        elif name == "hint":
            step.hint = self.prose(text, line)
        elif name == "then":
            step.then = self.prose(text, line)
        elif name.startswith("["):
            if len(step.choices) == MOST_CHOICES:
                raise InputError(f"A question can have at most {MOST_CHOICES} choices.")
            if name == "[right]":
                step.right.append(len(step.choices))
            step.choices.append(self.prose(text, line))

    def _challenge(self, setup: Setup, rules: dict[str, _Instruction]) -> Challenge:
        run = setup.start()[0]
        if not run.dataset.has_rows:
            raise InputError("The set-up's data has no rows to score.")
        if run.dataset.picture_side:
            raise InputError("A challenge is marked on fresh points, so it cannot use pictures.")
        challenge = Challenge(run.settings, run.dataset.features, share(rules["goal"].text))
        for line, name, text in rules.values():
            with self.at(line):
                if name == "features":
                    if not run.dataset.features:
                        raise InputError("Only data that is made of points has features.")
                    possible = possible_features(len(run.dataset.plot.names))
                    names = possible if text == "all" else re.findall(r"[^\s,]+", text)
                    allowed = Settings.checked({"features": names}).features
                    if not set(run.dataset.features) <= set(allowed):
                        raise InputError(
                            "The step's set-up uses features that are not among these."
                        )
                    challenge = replace(challenge, features=allowed)
                elif name == "limit":
                    limit = number(text.removesuffix("parameters").strip())
                    if limit < 1 or limit % 1:
                        raise refusal("@limit", text, "a whole number of parameters")
                    challenge = replace(challenge, most_parameters=int(limit))
                elif name == "rank" and text == "parameters":
                    challenge = replace(challenge, ranked_by="parameters")
                elif name == "rank" and text != "score":
                    raise refusal("@rank", text, "score or parameters")
        return challenge


def read_draft(text: str) -> tuple[Lesson, list[Mistake]]:
    """As much of a lesson as can be read, and its mistakes in order."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > MAX_LESSON_LENGTH:
        sentence = f"The lesson passes its limit of {MAX_LESSON_LENGTH:,} characters here."
        return Lesson("", [], text), [Mistake(text.count("\n", 0, MAX_LESSON_LENGTH) + 1, sentence)]
    reader, (before, *sections) = _Reader(), _sections(text)
    title, mistakes = "", reader.mistakes
    introduction: Prose = []
    if sections and sections[0].level == "#" and not "".join(before.lines).strip():
        head = sections.pop(0)
        title, introduction = reader.title(head), reader.prose("\n".join(head.lines), head.line + 1)
        for stray in *before.instructions, *head.instructions:
            mistakes.append(Mistake(stray.line, "This belongs in a step, under a ## heading."))
    else:
        mistakes.append(Mistake(1, "A lesson starts with its title, as in: # My lesson"))
        sections = sections[1:] if sections and sections[0].level == "#" else sections
    if not sections:
        sentence = "A lesson needs a step, which starts with a heading, as in: ## My first step"
        mistakes.append(Mistake(text.rstrip().count("\n") + 1, sentence))
    for each in sections:
        if each.level == "#":
            mistakes.append(Mistake(each.line, "A lesson has one title. Start a step with ##."))
    for each in sections[MOST_STEPS : MOST_STEPS + 1]:
        mistakes.append(Mistake(each.line, f"A lesson can have at most {MOST_STEPS} steps."))
    steps = [reader.step(each, is_last=each is sections[-1]) for each in sections[:MOST_STEPS]]
    if steps:
        steps[0].text = introduction + steps[0].text
    return Lesson(title, steps, text), sorted(mistakes)[:_MOST_MISTAKES]


def read_lesson(text: str) -> Lesson:
    lesson, mistakes = read_draft(text)
    if mistakes:
        raise InputError("\n".join(f"Line {line}: {sentence}" for line, sentence in mistakes))
    return lesson
