import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.data.builtin.catalogue import DATASETS
from playground.experiment.playback import Playback
from playground.experiment.settings import Settings
from playground.formats.address import Address, parse_address


def test_every_key_is_read():
    address, problems = parse_address(
        "#data=xor-cloud&layers=4%2C3&activation=relu&rate=1e-2&batch=full&optimizer=adam"
        "&loss=squared&seed=1&speed=max&stop=300&play=1"
    )
    assert problems == []
    assert address.playback == Playback(speed="max", play=True)
    assert address.settings == Settings(
        data="xor-cloud",
        hidden=(4, 3),
        activation="relu",
        learning_rate=0.01,
        batch_size="full",
        optimizer="adam",
        loss="squared",
        seed=1,
        stop=300,
    )


@pytest.mark.parametrize(
    ("fragment", "canonical", "plays"),
    [
        ("", "", True),
        ("#", "", True),
        ("play=1", "play=1", True),
        ("play=0", "data=xor", False),
        ("rate=0.5&layers=4", "data=xor", False),
        ("layers=", "layers=", False),
        ("rate=1.0&layers=3,%202", "layers=3,2&rate=1", False),
        ("data=xor-cloud&layers=6,3&rate=0.03", "data=xor-cloud", False),
        ("data=xor-cloud&layers=4&rate=0.5", "data=xor-cloud&layers=4&rate=0.5", False),
    ],
)
def test_the_canonical_address_leaves_out_the_preset(fragment, canonical, plays):
    address, problems = parse_address(fragment)
    assert (str(address), address.plays, problems) == (canonical, plays, [])


@pytest.mark.parametrize(
    ("fragment", "message"),
    [
        ("rate=fast", "rate cannot be 'fast': it must be a number above 0 and at most 1000."),
        ("rate=nan", "rate cannot be 'nan'"),
        ("rate=0", "rate cannot be '0'"),
        (
            "layers=4,2000",
            "layers cannot be '4,2000': it must be a list of up to 12 sizes, each from",
        ),
        ("layers=" + "2," * 12 + "2", "up to 12 sizes"),
        ("activation=tan", "activation cannot be 'tan': it must be tanh, sigmoid, relu"),
        ("data=", "data cannot be '': it must be xor"),
        ("batch=2.5", "batch cannot be '2.5': it must be full, or a whole number"),
        ("speed=0", "speed cannot be '0': it must be max, or a number of epochs a second"),
        ("stop=soon", "stop cannot be 'soon': it must be right, learned, best, never, or an epoch"),
        ("rat=1", "A key in the address cannot be 'rat': it must be data, bits,"),
        ("rate=1&rate=2", "rate is given twice"),
    ],
)
def test_a_bad_part_is_named_and_the_rest_is_kept(fragment, message):
    address, (problem,) = parse_address(f"{fragment}&seed=9&play=1")
    assert message in problem
    assert (address.settings.seed, address.plays) == (9, False)


def test_an_overlong_address_is_refused():
    assert parse_address("a&" * 10**6)[1] == [
        "The address has 2000000 characters; the limit is 44000."
    ]


@given(
    st.builds(
        Settings,
        data=st.sampled_from(list(DATASETS)),
        hidden=st.lists(st.integers(1, 128), max_size=12),
        learning_rate=st.floats(0, 1000, exclude_min=True),
        batch_size=st.integers(1, 10**9) | st.just("full"),
        seed=st.integers(0, 2**32 - 1),
        stop=st.integers(1, 10**12) | st.just("right"),
    ),
    st.builds(Playback, speed=st.floats(1, 10**6) | st.just("max"), play=st.booleans()),
)
def test_an_address_reads_back_as_it_was_written(settings, playback):
    address = Address(settings, playback)
    assert parse_address(str(address)) == (address, [])


@given(st.lists(st.sampled_from(["layers", "rate", "play", "=", "&", ",", "%", "1"]) | st.text()))
def test_any_text_gives_a_usable_address(pieces):
    address, _ = parse_address("".join(pieces))
    assert parse_address(str(address))[0].settings == address.settings
