"""A learner completes every lesson, by doing just what each step asks."""

import json
import re

import pytest

from playground.lessons.catalogue import CHALLENGES, COURSE, address_of, open_address
from playground.lessons.parsing import POINTABLE, read_lesson
from playground.page.markup import Preview, render_page
from tests.support.host import Page, as_base64

PLAY, RESET, STEP = ("play", {}), ("reset", {}), ("step", {})
STARTS = "starts", {"count": 20}


def setting(**values):
    return "set", {"values": values}


def look(**changes):
    return "look", changes


def resize(size, layer=0):
    return "resize", {"layer": layer, "size": size}


def insert(layer):
    return "insert", {"layer": layer, "size": 4}


ACTIONS = {
    "start": [[PLAY], [RESET], [STEP] * 3, [setting(data="circle"), PLAY]],
    "weights": [[], [("paste", {"layer": 0, "weights": "2\n2", "biases": "-3"})], [PLAY]],
    "neuron": [[], [look(probe=[0, 0, 0])], [setting(biases=True), PLAY]],
    "line": [[], [PLAY], [insert(0)], [resize(1)]],
    "luck": [[], [look(tab="starts"), STARTS], [resize(4), STARTS]],
    "winner": [[], [("ask", {"cells": ["1 0 0 1 0 0 1"]})]],
    "rate": [[], [setting(learning_rate=0.03), RESET, PLAY], [PLAY]],
    "backpropagation": [[look(stage=3)], [], [STEP] * 4],
    "classic": [[], [("compare", {"text": "batch:1,full"})]],
    "depth": [[], [insert(2)] * 3, [PLAY]],
    "overfitting": [[], [setting(l2=0.03), PLAY], [], [setting(stop="best"), PLAY]],
    "optimisers": [
        [PLAY],
        [("carry-on", {"contender": 3})],
        [("compare", {"text": "activation:tanh,relu"})],
    ],
    "handwriting": [
        [PLAY],
        [("sketch", {"strokes": [[[0, 0], [6, 0], [2, 10]]]})],
        [],
        [("add-example", {"label": 1, "strokes": [[[0, 0], [1, 9]]]})],
        [setting(variation=1), PLAY],
    ],
    "redraw": [[PLAY], [], [resize(2, layer=1)], [look(place=[0.1, 0.9])]],
    "smallest-spiral": [[PLAY]],
    "one-unit-circle": [[setting(features="xx,yy"), PLAY]],
    "few-points": [[setting(l2=0.03), PLAY]],
}


def done(page):
    return page.parts["lesson"]["place"]["done"]


@pytest.mark.parametrize("name", [*COURSE, *CHALLENGES])
def test_a_lesson_is_completed_by_doing_what_it_asks(name):
    page = Page(f"lesson={name}")
    assert (page.problems, page.parts["lesson"]["count"]) == ([], len(ACTIONS[name]))
    for at, actions in enumerate(ACTIONS[name]):
        assert page.send("go-to", step=at) == []
        assert at not in done(page)
        if right := page.parts["lesson"]["step"]["right"]:
            assert page.send("answer", step=at, choice=right[0]) == []
            assert (at in done(page)) == (not actions)
        for type_, fields in actions:
            assert page.send(type_, **fields) == []
        page.settle(lambda at=at: at in done(page))
        assert at in done(page), page.parts["progress"]
    assert page.parts["tab"]["address"] == f"lesson={name}"


@pytest.mark.parametrize("name", CHALLENGES[1:])
def test_a_challenge_is_not_passed_by_merely_pressing_play(name):
    page = Page(f"lesson={name}")
    for _ in range(20):
        assert not page.train(100).parts["standing"]["passed"]


def test_whatever_can_be_pointed_at_is_on_the_page():
    html = render_page(Preview(), 5)
    assert set(POINTABLE) <= set(re.findall(r'data-(?:control|point)="([^"]+)"', html))
    [example] = re.findall(r'id="lesson-source".*?>(.*?)</textarea>', html, re.DOTALL)
    assert len(read_lesson(example).steps) == 3


def test_a_reload_keeps_the_step_its_answers_and_the_learners_run():
    page = Page("lesson=line")
    page.send("go-to", step=1)
    page.send("answer", step=1, choice=0)
    page.send("go-to", step=2)
    page.send("insert", layer=0, size=3)
    again = page.reloaded()
    assert again.parts["lesson"]["place"] == {"step": 2, "done": [], "answers": [[1, 0]]}
    assert again.run.model.sizes == (2, 3, 1)


def test_a_set_up_comes_only_when_the_step_needs_another_and_can_be_undone():
    page = Page("lesson=line")
    page.send("go-to", step=2)
    page.send("insert", layer=0, size=3)
    page.send("go-to", step=1)
    assert page.run.model.sizes == (2, 3, 1)
    page.send("set-up")
    assert (page.run.settings.data, page.run.model.sizes) == ("xor", (2, 1))
    page.send("undo")
    assert page.run.model.sizes == (2, 3, 1)


def test_saved_progress_from_a_longer_lesson_is_cut_to_fit():
    page = Page("lesson=winner")
    progress = {"step": 7, "done": [0, 5], "answers": [[1, 7], [6, 0]]}
    assert page.send("go-to", step=7, progress=progress) == []
    assert page.parts["lesson"]["place"] == {"step": 1, "done": [0], "answers": []}


@pytest.mark.parametrize(
    "message",
    [
        {"type": "set", "values": {"samples": 20}},
        {"type": "set", "values": {"data": "gauss"}},
        {"type": "set", "values": {"features": "x,y,sinx"}},
        {"type": "resample"},
        {"type": "compare", "text": "split:50,95"},
    ],
    ids=json.dumps,
)
def test_a_challenge_locks_its_data_until_it_is_closed(message):
    page, fields = Page("lesson=smallest-spiral").reloaded(), dict(message)
    settings, type_ = page.run.settings, fields.pop("type")
    assert "challenge fixes the data" in page.send(type_, **fields)[0]
    assert page.run.settings == settings
    page.send("dismiss")
    assert page.send(type_, **fields) == []


def test_a_challenge_is_not_completed_on_other_data_that_undo_brings_back():
    text = "# A\n## B\n@setup data=circle\n## C\n@setup data=circle&samples=20\n@goal 90%"
    page = Page(address_of(text)).train(300)
    page.send("go-to", step=1)
    page.send("undo")
    assert (done(page), "samples 500" in page.parts["standing"]["remark"]) == ([0], True)


def test_a_network_that_the_browser_kept_comes_back_in_its_challenge():
    kept = Page("lesson=smallest-spiral").train(30).parts["snapshot"]["bytes"]
    for data, epoch in (kept, 30), (kept[:-9], 0):
        page = Page("lesson=smallest-spiral")
        assert page.send("go-to", step=0, snapshot=as_base64(data)) == []
        assert page.run.epoch == epoch


def test_on_a_crowded_server_a_challenge_is_scored_when_it_is_paused():
    page = Page("lesson=smallest-spiral")
    page.session.work(cpu_share=0.001)
    page.send("set", values={"seed": 1})
    page.send("play")
    page.clock.skipped += 30
    page.session.work(cpu_share=0.001)
    page.send("measure", width=9, height=9)
    assert "when you pause" in page.parts["standing"]["reason"]
    page.send("pause")
    assert page.parts["standing"]["score"].endswith("%")


def test_the_course_leads_from_each_lesson_to_the_next():
    name, seen = COURSE[0], []
    while name:
        seen.append(name)
        name = Page(f"lesson={name}").parts["lesson"]["next"]
    assert seen == [*COURSE, "smallest-spiral"]
    assert open_address("lesson=smallest-spiral").lesson.challenge.rules == [
        "Reach 97% on fresh points.",
        "Use only x and y.",
        "The fewest parameters win.",
    ]
