"""One's own pictures: image files as people save them, archives, and tables of pixels."""

import io
import struct
import tracemalloc
import zipfile
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from sklearn.datasets import load_digits

from playground.data.pictures.folders import PACKED, files_below, packed
from playground.data.pictures.images import greys_of, opened
from playground.data.tables.choices import Choices, TableLimits
from playground.data.tables.opening import open_data
from playground.data.tables.prepare import prepare
from playground.errors import InputError
from tests.support.pictures import SHAPES, encoded, shape, shape_files, write_folder, zipped

FILES = shape_files()
RING = shape("ring", 1, 320)
RING.paste(0, (0, 0, 90, 40))  # So that it has a right way up.
DIGITS = load_digits()


def read(given, limits=None, **choices):
    choices = Choices(**choices)
    table = open_data(given, "given", choices, limits or TableLimits(), lambda _: None)
    return prepare(table, choices)


def as_table(columns, header=None):
    lines = [",".join(f"{each:g}" for each in row) for row in np.column_stack(columns)]
    return "\n".join([",".join(header), *lines] if header else lines).encode()


def ink_on_nothing(grey):
    return Image.merge("LA", [Image.new("L", RING.size, grey), ImageOps.invert(RING)])


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6  # As a phone marks a photo that was taken upright.
    return encoded(RING.rotate(90).convert("RGB"), "JPEG", exif=exif)


SAVED = {
    **{kind: encoded(RING.convert("RGB"), kind) for kind in ("JPEG", "WEBP", "GIF", "BMP", "TIFF")},
    "PGM": encoded(RING, "PPM"),
    "progressive": encoded(RING, "JPEG", progressive=True),
    "CMYK": encoded(RING.convert("CMYK"), "JPEG"),
    "one bit": encoded(RING.convert("1")),
    "16 bits": encoded(Image.fromarray(np.asarray(RING).astype(np.uint16) * 257)),
    "transparent": encoded(ink_on_nothing(0).convert("RGBA")),
    "palette with a hole": encoded(RING.convert("P"), transparency=255),
    "turned": turned(),
}


@pytest.mark.parametrize("way", SAVED)
def test_an_image_reads_the_same_however_it_was_saved(way):
    with opened(lambda: io.BytesIO(SAVED[way]), way) as image:
        greys = greys_of(image, 32)
    assert np.abs(greys - np.asarray(RING).reshape(32, 10, 32, 10).mean(axis=(1, 3))).mean() < 2


def test_white_ink_on_nothing_still_shows():
    assert (
        np.abs(greys_of(ink_on_nothing(255), 32) + greys_of(RING, 32).astype(int) - 255).max() < 3
    )


def test_a_folder_its_zip_and_the_pages_packing_give_the_same_data(tmp_path):
    folder = write_folder(tmp_path, FILES)
    from_a_mac = {f"My pictures/{name}": data for name, data in reversed(FILES.items())}
    from_a_mac |= {f"__MACOSX/My pictures/bar/._{at}.png": b"\0\5" for at in range(50)}
    from_a_mac |= {"My pictures/.DS_Store": b"", "My pictures/ring/Thumbs.db": b"", "a.txt": b""}
    from_windows = {name.replace("/", "\\").replace("png", "PNG"): it for name, it in FILES.items()}
    from_the_page = packed(files_below(folder, TableLimits()), TableLimits())
    ways = folder, zipped(from_a_mac), zipped(from_windows), from_the_page
    first, *others = (read(each) for each in ways)
    assert (first.dataset.classes, first.dataset.widths, first.notes) == (SHAPES, (1024, 3), [])
    assert {(each.dataset.fingerprint, *each.notes) for each in others} == {
        (first.dataset.fingerprint,)
    }


def test_small_images_keep_their_size_and_the_paper_is_zero():
    files = {f"{name}/{at}.png": encoded(shape(name, at, 18)) for name in SHAPES for at in range(9)}
    dataset = read(zipped(files)).dataset
    assert (dataset.picture_side, dataset.format.ink, dataset.train.inputs[0, 0]) == (18, -1, 0)


def test_classes_are_named_as_their_folders_are():
    names = {"bar": "none", "cross": "Ko\N{COMBINING DIAERESIS}ln", "ring": "007"}
    files = {f"{names[name.split('/')[0]]}/{name[-6:]}": data for name, data in FILES.items()}
    # Many programs write UTF-8 names without the flag that says so.
    data = bytearray(zipped(files))
    for start, offset in (b"PK\1\2", 9), (b"PK\3\4", 7):
        at = -1
        while (at := data.find(start, at + 1)) >= 0:
            data[at + offset] &= ~8
    assert read(bytes(data)).dataset.classes == ("007", "Köln", "none")


def test_what_is_left_out_or_mixed_is_said():
    files = {f"{('train', 'test')[at % 2]}/{name}": FILES[name] for at, name in enumerate(FILES)}
    files |= {"cover.png": FILES["bar/00.png"], "train/bar/cut.png": FILES["bar/00.png"][:70]}
    dataset, notes = read(zipped(files))
    assert len(dataset.train.inputs) + len(dataset.test.inputs) == len(FILES)
    for words in "'train/bar/cut.png'", "no class's folder", "split afresh":
        assert words in " ".join(notes)


def test_copies_of_a_picture_stay_on_one_side():
    dataset = read(zipped(FILES | {f"{name}.png": data for name, data in FILES.items()})).dataset
    train, test = ({row.tobytes() for row in it.inputs} for it in (dataset.train, dataset.test))
    assert (len(test) > 5, train & test) == (True, set())


def claiming(width, height):
    """A PNG whose header claims this size."""
    data, header = (
        FILES["bar/00.png"],
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0),
    )
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({name[-6:]: data for name, data in FILES.items()}, "a folder for each class"),
        ({f"{it}/1.png": FILES["bar/00.png"] for it in ("train", "test")}, "folder for each class"),
        ({"a/1.heic": b"ftypheic", "b/2.heic": b"ftypheic"}, "'a/1.heic' is damaged, or is no PNG"),
        ({"notes.txt": b"hello"}, "holds no images"),
        (FILES | {"bar/big.png": claiming(9000, 9000)}, "'bar/big.png' has over 52 million pixels"),
        (FILES | {"bar/big.png": claiming(10**6, 10**6)}, "over 52 million pixels"),
        ({f"{at % 2}/{at}.png": claiming(2000, 2000) for at in range(20)}, "too many pixels"),
        ({"a/1.png": bytes(30_000_000)}, "unpacks to 30 MB"),
        ({f"a/{at}.png": b"" for at in range(4000)}, "more than 1,220 pictures"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_or_oversized_archive_is_refused_in_little_memory(files, cause):
    data = zipped(files)
    tracemalloc.start()
    with pytest.raises(InputError, match=cause):
        read(data, TableLimits(megabytes=5))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000


def test_archives_that_cannot_be_read_safely_are_refused():
    for data, cause in (
        (zipped(FILES, zipfile.ZIP_BZIP2), "packed in a rare way"),
        (zipped(FILES)[:-300], "cut short"),
        (FILES["bar/00.png"], "That is one picture"),
        (PACKED + b"\xff\0\0\0{", "did not arrive whole"),
    ):
        with pytest.raises(InputError, match=cause):
            read(data)


SMALL_ZIP = zipped(shape_files(2), zipfile.ZIP_STORED)


@given(st.lists(st.tuples(st.integers(4, len(SMALL_ZIP) - 1), st.integers(0, 255)), max_size=9))
def test_a_damaged_archive_is_read_or_refused(damage):
    data = bytearray(SMALL_ZIP)
    for at, byte in damage:
        data[at] = byte
    try:
        assert np.isfinite(read(bytes(data)).dataset.train.inputs).all()
    except InputError as error:
        assert str(error).endswith(".")  # noqa: PT017 (Either outcome will do.)


@pytest.mark.parametrize(
    ("columns", "header"),
    [
        ([DIGITS.target, DIGITS.data], None),
        ([DIGITS.data, DIGITS.target], None),
        ([DIGITS.data / 16, DIGITS.target], [*DIGITS.feature_names, "target"]),
        ([np.arange(1797), DIGITS.target, DIGITS.data], ["id", "label", *DIGITS.feature_names]),
    ],
    ids=["label first", "label last", "fractions", "numbered"],
)
def test_a_table_of_pixels_keeps_every_pixel_on_one_scale(columns, header):
    dataset, notes = read(as_table([each[:300] for each in columns], header))
    assert "Each row is read as a picture of 8 by 8 pixels." in notes
    rows = np.vstack([dataset.train.inputs, dataset.test.inputs])
    assert {tuple(16 * row) for row in rows} == set(map(tuple, DIGITS.data[:300]))


def test_a_table_of_larger_pictures_is_shrunk():
    large = DIGITS.images[:60].repeat(8, axis=1).repeat(8, axis=2).reshape(60, -1)
    dataset, notes = read(as_table([DIGITS.target[:60], large]))
    assert "of 64 by 64 pixels, and shrunk to 32 by 32" in " ".join(notes)
    small = 16 * dataset.train.inputs.reshape(-1, 32, 32)[:, ::4, ::4]
    assert {*map(tuple, small.reshape(-1, 64))} < {*map(tuple, DIGITS.data[:60])}


def test_other_tables_with_a_square_number_of_columns_stay_tables_unless_asked():
    random, labels = np.random.RandomState(0), np.arange(200) % 3
    spectra = np.abs(random.normal(size=(200, 100)).cumsum(axis=1))
    alike = random.uniform(0, 9, (200, 1)) + random.uniform(0, 3, (200, 64))
    for values in spectra, alike, random.uniform(0, 255, (200, 64)):
        data = as_table([values, labels])
        assert read(data).dataset.picture_side == 0
        assert read(data, pictures=True).dataset.picture_side ** 2 == values.shape[1]
    assert not read(as_table([DIGITS.data, DIGITS.target]), pictures=False).dataset.picture_side
    with pytest.raises(InputError, match="63 columns of numbers do not make a square"):
        read(as_table([alike[:, 1:], labels]), pictures=True)
