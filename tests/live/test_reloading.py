"""What the page is sent is enough to bring back a run's history."""

import base64
import gzip
import json
import re
import zlib
from pathlib import Path
from time import perf_counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.experiment.history import Budget
from playground.live.host import Host
from playground.packing import pack, unpack
from playground.server.services import PUBLIC_BUDGET
from tests.support.examples import parameters, play, run_at
from tests.support.host import Page, as_base64
from tests.support.tables import as_csv, fruit

VERSION_1 = json.loads((Path(__file__).parents[1] / "fixtures" / "history-1.json").read_text())
UNREADABLE = "The run is back, but its undo steps and its past could not be read."


def worked_on(address="stop=never", **host):
    page = Page(address, Host(perf_counter, **host)).train(40)
    page.send("resize", layer=0, size=6)
    page.train(30).set(learning_rate=0.1)
    return page.train(30)


def send_file(page, data, **fields):
    page.send("upload", name="fruit.csv", size=len(data), **fields)
    page.session.receive(data)
    page.session.work()
    page.hear()


def test_marks_steps_and_every_epoch_come_back():
    page = worked_on().reloaded().reloaded()
    assert page.timeline["marks"] == [[40, "layers 6"], [70, "rate 0.1"]]
    page.send("rewind", epoch=23)
    np.testing.assert_array_equal(parameters(page.run.model), parameters(play(run_at(), 23).model))
    page = page.reloaded()
    assert (page.parts["progress"]["epoch"], page.parts["curve"]["epoch"]) == (23, 100)
    page.send("undo")
    page = page.reloaded()
    assert (page.timeline["undoes"], page.timeline["redoes"]) == (
        "the reshape",
        "the change to rate 0.1",
    )


def test_a_recording_after_a_reload_has_the_whole_run():
    page = worked_on().reloaded()
    page.send("export", format="html")
    page.session.work()
    page.hear()
    html = page.parts["download"]["bytes"].tobytes().decode()
    frames = gzip.decompress(base64.b64decode(re.search('id="frames">(.*?)<', html)[1]))
    epochs = [int(each) for each in re.findall(rb'"progress".*?"epoch":(\d+)', frames)]
    assert (epochs[0], epochs[-1]) == (0, 100)
    assert max(np.diff(epochs)) <= 2


def test_what_a_command_sends_does_not_grow_with_the_history():
    page, sizes = Page("stop=never"), []
    for step in range(150):
        page.train(1).set(learning_rate=(step + 1) / 1000)
        saved = page.parts["history"]
        sizes.append(sum(each.size for each in saved.values() if hasattr(each, "dtype")))
    assert max(sizes) < 2000 < sum(map(len, page.records.values())) / 20
    assert len(page.reloaded().history.undo_steps) == 100


def test_fifty_steps_come_back_from_a_public_server():
    page = Page("data=circle", Host(perf_counter, budget=PUBLIC_BUDGET))
    for _ in range(50):
        page.train(300).send("reseed")
    page = page.reloaded()
    assert [page.send("undo") for _ in range(50)] == [[]] * 50
    assert (page.run.settings.seed, page.run.epoch) == (0, 300)


def test_past_its_budget_the_page_is_told_what_was_dropped():
    page = worked_on("layers=32,64&stop=never", budget=Budget(saved=200_000))
    for step in range(40):
        page.train(3).set(l2=(step + 1) / 1e5)
    assert page.timeline["note"] == ""
    assert sum(map(len, page.records.values())) < 200_000
    again = page.reloaded()
    kept = len(again.history.undo_steps)
    assert 10 < kept < 42
    assert f"Undo has lost its earliest {42 - kept} steps" in again.timeline["note"]
    assert "rewinding is coarser" in again.timeline["note"]
    assert again.timeline["marks"] == page.timeline["marks"]


def test_an_earlier_table_comes_back_without_its_rows_and_takes_them_again():
    page, data = Page(), as_csv(fruit())
    send_file(page, data)
    page.send("adopt")
    trained = parameters(page.train(9).run.model)
    page.set(data="xor")
    assert all(b"trainRows" not in each.tobytes() for each in page.records.values())
    page = page.reloaded()
    page.send("undo")
    assert not page.parts["data"]["table"]["hasRows"]
    send_file(page, data)
    np.testing.assert_array_equal(parameters(page.run.model), trained)
    page.send("rewind", epoch=4)
    assert (page.run.epoch, page.timeline["redoes"]) == (4, "the change of data")


def test_version_1_opens():
    page = Page(**VERSION_1)
    assert (page.problems, page.timeline["marks"]) == ([], [[40, "layers 6"], [70, "rate 0.1"]])
    assert [page.send("undo") or page.run.epoch for _ in range(2)] == [70, 40]
    np.testing.assert_allclose(
        parameters(page.run.model), parameters(play(run_at(), 40).model), atol=1e-5
    )


@given(
    st.sampled_from(sorted(VERSION_1["history"])),
    st.integers(0, 10**6),
    st.sampled_from('0179-"n{'),
)
def test_a_damaged_history_never_costs_the_run(name, at, junk):
    record = bytearray(base64.b64decode(VERSION_1["history"][name]))
    record[at % min(300, len(record))] = ord(junk)
    damaged = VERSION_1["history"] | {name: as_base64(record)}
    page = Page(**VERSION_1 | {"history": damaged})
    assert page.run.epoch == 100
    assert page.problems in ([], [UNREADABLE])
    for epoch in 0, 50:
        page.send("rewind", epoch=epoch)
        page.send("undo")


@pytest.mark.parametrize("address", ["lesson=classic", "seed=3"])
def test_a_lessons_words_and_many_starts_do_not_stay_with_other_data(address):
    page = Page(address)
    title = page.parts["lesson"].get("title")
    page.send("starts", count=2, epochs=5)
    send_file(page, as_csv(fruit()))
    page.send("adopt")
    assert (page.parts["lesson"], page.parts["starts"]) == ({"part": "lesson"}, {"part": "starts"})
    page.send("undo")
    assert page.parts["lesson"].get("title") == title


def test_two_loaded_starts_can_both_be_undone():
    page = worked_on()
    page.send("starts", count=3, epochs=5)
    while page.session.work() == 0:
        pass
    for type_, fields in ("load", {"result": 1}), ("load", {"result": 2}), *[("undo", {})] * 2:
        assert page.send(type_, **fields) == []
    assert page.run.epoch == 100


def test_new_data_leaves_a_hidden_control_alone():
    page = Page("layers=2&rate=0.2&hide=layers")
    page.set(data="circle")
    assert page.parts["setup"]["address"] == "data=circle&layers=2&hide=layers"


def test_a_drag_can_resume_before_the_first_frame():
    page = Page("stop=never&play=1")
    again = Page(snapshot=as_base64(page.parts["snapshot"]["bytes"]), epoch=500)
    again.send("resize", layer=0, size=6, drag=True)
    assert not again.parts["reply"]["isSaved"]
    again.send("release")
    assert again.reloaded().run.settings.hidden == (6,)


def table_page():
    page = Page()
    send_file(page, as_csv(fruit()))
    page.send("adopt")
    page.set(stop="never")
    return page


def reloaded_with_rows(page):
    page = page.reloaded()
    send_file(page, as_csv(fruit()))
    return page


def test_a_step_without_its_rows_shows_no_other_moments_loss():
    page = reloaded_with_rows(table_page().train(1)).train(100)
    true = page.parts["progress"]["loss"]
    page.send("reset")
    page = page.reloaded()
    page.send("undo")
    assert page.parts["progress"]["loss"] == "\N{EN DASH}"
    send_file(page, as_csv(fruit()))
    assert page.parts["progress"]["loss"] == true


def test_a_rewound_table_comes_back_at_its_epoch():
    page = table_page().train(300)
    page.send("rewind", epoch=71)
    again = reloaded_with_rows(page)
    assert again.run.epoch == 71
    np.testing.assert_array_equal(parameters(again.run.model), parameters(page.run.model))


def test_biases_that_were_switched_off_at_the_start_spoil_no_history():
    page = Page("data=blobs").train(20)
    page.send("reset")
    page.send("switch", layer=0, unit=0, on=False)
    page.set(biases=False)
    again = page.train(5).reloaded()
    assert (again.problems, len(again.history.undo_steps)) == ([], 3)


def test_reset_keeps_weights_that_were_typed_into_a_link_of_format_1():
    page = Page()
    page.send("write", layer=0, unit=0, source=0, value="7")
    fields, _ = unpack(page.parts["snapshot"]["bytes"].tobytes(), 8)
    del fields["start"]
    body = b"NNPG\1\0\0\0" + pack(fields)
    page = Page(snapshot=as_base64(body + zlib.crc32(body).to_bytes(4, "little"))).train(5)
    page.send("reset")
    assert page.run.model.weights[0][0, 0] == 7


def test_past_its_budget_redo_keeps_the_latest_work():
    page = Page("layers=32,64", Host(perf_counter, budget=Budget(saved=200_000)))
    for _ in range(30):
        page.train(1).send("reseed")
    for _ in range(30):
        page.send("undo")
    page = page.reloaded()
    assert 0 < len(page.history.redo_steps) < 30
    while page.timeline["redoes"]:
        page.send("redo")
    assert page.run.settings.seed == 30


@pytest.mark.parametrize("is_typed", [False, True])
def test_one_undo_takes_back_a_reset_and_its_settings_even_after_a_reload(is_typed):
    page = Page()
    if is_typed:
        page.send("write", layer=0, unit=0, source=0, value="2")
    page.train(20).send("reset")
    page = page.reloaded()
    page.set(learning_rate=0.1)
    page.send("undo")
    assert (page.run.epoch, page.run.settings.learning_rate) == (20, 0.5)


def test_a_table_does_not_inherit_a_lessons_speed_or_its_silence():
    page = Page("lesson=depth")
    assert page.parts["setup"]["values"]["hints"] == "off"
    page = page.reloaded()
    send_file(page, as_csv(fruit()))
    page.send("adopt")
    assert page.parts["setup"]["values"]["hints"] == "on"
