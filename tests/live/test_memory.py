"""A session claims memory before it uses it, gives it back, and loses no run when refused."""

import io
from collections import Counter
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np
import polars as pl
import pytest
import xlwt

from playground.data.tables.choices import TableLimits
from playground.data.tables.parquet_footer import unpacked_size
from playground.errors import InputError
from playground.live.host import USUAL_HISTORY_BYTES, FullError, Host
from tests.support.host import Page


@dataclass(frozen=True)
class SmallHost(Host):
    limits: dict = field(default_factory=dict)
    held: Counter = field(default_factory=Counter)
    most: Counter = field(default_factory=Counter)

    def reserve(self, purpose, size):
        if size > self.limits.get(purpose, size):
            raise FullError("No memory.")
        self.held[purpose], self.most[purpose] = size, max(size, self.most[purpose])


def page_with(address="play=0", **limits):
    return Page(address, SmallHost(perf_counter, table_limits=TableLimits(10), limits=limits))


def upload(page, data):
    page.send("upload", name="table", size=len(data))
    page.session.receive(data)
    page.session.work()
    page.hear()
    return page.parts["upload"]


def as_parquet(frame, **options):
    frame.write_parquet(file := io.BytesIO(), **options)
    return file.getvalue()


def test_words_cost_more_than_numbers_and_a_refused_file_gives_its_memory_back():
    page, cells = page_with(upload=30e6), np.random.default_rng(0).integers(2, size=(1200, 100))
    assert upload(page, pl.DataFrame(cells).write_csv().encode())["state"] == "ready"
    for_numbers = page.host.most["upload"]
    assert page.host.held["upload"] < for_numbers / 2
    page.host.limits["upload"] = for_numbers
    words = pl.DataFrame(np.array(["a", "b"])[cells], orient="row").write_csv().encode()
    assert upload(page, words)["problem"] == "No memory."
    assert page.host.held["upload"] == 2 * len(words) < for_numbers
    page.send("discard")
    assert page.host.held["upload"] == 0


def test_a_small_parquet_file_of_long_texts_is_refused_before_it_is_unpacked():
    texts = [f"{at}{'text' * 2500}" for at in range(3000)]
    data = as_parquet(pl.DataFrame({"text": texts, "y": range(3000)}))
    assert len(data) < 1e6
    assert upload(page_with(upload=20e6), data)["problem"] == "No memory."


def test_a_parquet_footer_gives_the_size_that_the_file_has_uncompressed():
    frame = pl.DataFrame({f"c{at}": np.arange(9000) * at % 977 / 7 for at in range(20)})
    frame = frame.with_columns(text=pl.col("c3").cast(pl.String), flag=pl.col("c2") > 9)
    packed = as_parquet(frame, row_group_size=4000)
    plain = as_parquet(frame, row_group_size=4000, compression="uncompressed")
    assert unpacked_size(packed) == pytest.approx(len(plain), rel=0.05)
    with pytest.raises(InputError, match="footer"):
        unpacked_size(packed[:-8] + b"\x05\0\0\0PAR1")


def test_a_stray_cell_in_an_old_workbook_is_refused_before_the_sheet_is_laid_out():
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, column in (0, 0), (65_535, 255):
        sheet.write(row, column, 1)
    book.save(file := io.BytesIO())
    assert "stray cell" in upload(page_with(), file.getvalue())["problem"]


def test_what_is_never_read_costs_nothing():
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, column in np.ndindex(40, 3):
        sheet.write(row, column, row * column % 7)
    sheet.write(65_535, 255, None, xlwt.easyxf("pattern: pattern solid"))
    book.save(file := io.BytesIO())
    pictures = [bytes([at]) * 500_000 for at in range(60)]
    parquet = as_parquet(pl.DataFrame({"picture": pictures, "x": range(60), "y": [0, 1] * 30}))
    for data in file.getvalue(), parquet:
        assert upload(page_with(upload=5e6), data)["state"] == "ready"


def test_many_starts_hold_memory_only_while_they_run():
    page = page_with("layers=64,64&play=0", jobs=0)
    assert page.send("starts", count=2, epochs=5) == ["No memory."]
    page.host.limits.clear()
    assert page.send("starts", count=2, epochs=5) == []
    assert page.host.held["jobs"] > 2 * page.run.model.memory.parameters.nbytes
    while page.session.work() == 0:
        pass
    assert page.host.held["jobs"] == 0


def test_an_export_holds_memory_until_it_has_been_sent():
    page = page_with(export=1e5)
    page.send("export", format="html")
    page.session.work()
    page.hear()
    assert page.parts["reply"]["problems"] == ["No memory."]
    page.host.limits.clear()
    page.send("export", format="html")
    page.session.work()
    page.hear()
    assert page.host.held["export"] > len(page.parts["download"]["bytes"])
    page.session.work()
    assert page.host.held["export"] == 0


def test_a_history_with_no_room_to_grow_keeps_its_latest_steps_and_says_so():
    page = page_with("layers=64,64&play=0", history=200_000)
    for _ in range(60):
        page.train(1).send("reseed")
        page.session.work()
        assert page.history.nbytes <= USUAL_HISTORY_BYTES + 200_000
    assert 5 < len(page.history.undo_steps) == 60 - page.history.lost_steps < 60
    page.send("undo")
    assert page.run.settings.seed == 59


def test_a_history_that_comes_back_waits_for_room_and_is_not_cut():
    page = page_with("layers=64,64&play=0")
    for _ in range(30):
        page.train(1).send("reseed")
    page.host.limits["history"] = 0
    with pytest.raises(FullError):
        page.reloaded()
    page.host.limits.clear()
    assert len(page.reloaded().history.undo_steps) == 30
