import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground import InputError
from playground.experiment.commands import Insert
from playground.formats.snapshot import restore, snapshot
from playground.packing import pack, unpack
from tests.support.examples import go_on, parameters, play, run_at

VERSION_1 = (Path(__file__).parents[1] / "fixtures" / "snapshot-1.bin").read_bytes()


def sealed(body):
    return body + zlib.crc32(body).to_bytes(4, "little")


def altered(**changes):
    fields, _ = unpack(VERSION_1, 8)
    for name, value in changes.items():
        fields[name] = fields[name] | value if isinstance(value, dict) else value
    return sealed(VERSION_1[:8] + pack(fields))


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_a_restored_run_goes_on_exactly_even_from_inside_an_epoch(optimizer):
    run = play(run_at(f"data=xor-cloud&optimizer={optimizer}&seed=3"), 600)
    Insert(layer=1, size=9).apply(run)
    run.advance(work=30_000)
    assert run.trainer.row > 0
    copy = restore(snapshot(run))

    np.testing.assert_array_equal(
        parameters(go_on(copy, 40).model), parameters(go_on(run, 40).model)
    )
    np.testing.assert_allclose(
        copy.curves()[0].spans().mean, run.curves()[0].spans().mean, rtol=3e-4
    )
    assert (copy.status, copy.trainer.first_right) == (run.status, run.trainer.first_right)


def test_version_1_opens():
    run = restore(VERSION_1)
    assert (run.model.sizes, run.epoch, run.settings.optimizer) == ((2, 3, 2, 1), 300, "adam")
    assert run.score().right == 4
    assert run.score().loss == pytest.approx(run.curves()[0].spans().low[-1], rel=1e-3)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "not a saved run"),
        (VERSION_1[:-9], "cut short"),
        (VERSION_1[:500] + b"\x07" + VERSION_1[501:], "altered"),
        (sealed(b"NNPG\x09\0\0\0"), "newer release"),
        (altered(settings={"not_invented_yet": 1}), "newer release"),
        (sealed(VERSION_1[:-400]), "do not fit together"),
        (altered(settings={"hidden": [3, 3]}), "parameters should be 25 finite numbers"),
        (altered(settings={"hidden": [10**6]}), "each from 1 to 1,024"),
        (altered(settings=7), "do not fit together"),
        (altered(parameters=np.full(20, np.nan, np.float32)), "finite numbers"),
        (altered(position={"row": 4}), "past the last row"),
        (altered(position={"row": -1}), "do not fit together"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_snapshot_says_what_is_wrong(data, words):
    with pytest.raises(InputError, match=words):
        restore(data)


@given(st.integers(8, 700), st.binary(min_size=1, max_size=3))
def test_damage_under_a_good_checksum_is_refused_or_harmless(at, junk):
    try:
        run = restore(sealed(VERSION_1[:at] + junk + VERSION_1[at + len(junk) : -4]))
    except InputError:
        return
    assert np.isfinite(parameters(play(run, 2).model)).all()


@pytest.mark.parametrize("suggested", [{"l2": 1}, {"stop": "x"}, {"stop": -5}, {"stop": [1]}])
def test_damaged_suggestions_are_refused(suggested):
    data = (Path(__file__).parents[1] / "fixtures" / "table-2.nnp").read_bytes()
    fields, _ = unpack(data, 8)
    fields["encoding"]["origin"]["suggested"] = suggested
    with pytest.raises(InputError, match="damaged"):
        restore(sealed(data[:8] + pack(fields)))
