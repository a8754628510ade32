import csv
import io
import json
import zipfile
import zlib
from functools import cache
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from playground import Network
from playground.formats.snapshot import restore, snapshot
from playground.lessons.catalogue import address_of, open_address
from playground.lessons.collecting import entries_in
from playground.lessons.hand_ins import hand_in_address, hand_in_file
from playground.lessons.marking import mark, results
from playground.live.host import FullError, Host
from playground.packing import pack, unpack
from tests.support.examples import builtin, play, run_at
from tests.support.host import Clock, Page, as_base64

SPIRAL = open_address("lesson=smallest-spiral").lesson.challenge


@cache
def trained(settings="layers=12,12", epochs=600):
    return play(run_at(f"data=spiral&{settings}"), epochs)


def link(name, run=None):
    return f"https://class.example/#{hand_in_address(hand_in_file(run or trained(), name), name)}"


def results_of(entries):
    return list(results([mark(entry, SPIRAL) for entry in entries], SPIRAL).values())


def marked(data, name="file"):
    return results_of(entries_in(name, len(data), data))


def test_the_score_is_that_of_the_weights_on_a_spiral_drawn_here():
    run, along = trained("layers=6,6&activation=tanh"), np.linspace(0.001, 1, 4000)
    arm = 5 * along * [np.sin(3.5 * np.pi * along), np.cos(3.5 * np.pi * along)]
    outputs = np.vstack([arm.T, -arm.T])
    for at, (weights, biases) in enumerate(run.model.layers):
        outputs = (np.tanh if at < 2 else np.asarray)(outputs @ weights + biases)
    expected = np.mean((outputs[:, 0] > 0) == np.repeat([True, False], 4000))
    [result] = marked(snapshot(run))
    assert 0.6 < expected < 0.96
    assert result["score"] == pytest.approx(expected, abs=0.003)
    assert (result["parameters"], result["passed"]) == (18 + 42 + 7, False)


def test_an_edited_figure_changes_nothing():
    honest = snapshot(trained("layers=2"))
    fields, _ = unpack(honest, 8)
    fields |= {"tallies": [[250, 0.0, 250, 1.0]] * 2, "score": 1, "parameters ": 3, "passed": True}
    fields |= {"levels": 0 * fields["levels"], "logScale": [-20, 0], "testScale": [-20, 0]}
    fields["position"]["first_right"], fields["flow"]["halt"] = 5, "goal"
    body = honest[:8] + pack(fields)
    edited = body + zlib.crc32(body).to_bytes(4, "little")
    assert restore(edited).status.halt == "goal"
    assert marked(edited) == marked(honest)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("layers=12,12&samples=20&split=95", "other data: samples 20, split 95"),
        ("layers=12,12&features=x,y,sinx,siny", "extra features sin x and sin y"),
    ],
)
def test_an_easier_sample_and_extra_features_fail_with_a_reason(settings, words):
    run = trained(settings)
    assert run.score().right >= len(run.dataset.train.inputs) - 1  # Both arms start at 0, 0.
    [result] = marked(link("Ada", run).encode())
    assert (result["passed"], result["rank"]) == (False, None)
    assert words in result["reason"]


@pytest.mark.parametrize("data", ["digits", "blobs", "parity"])
def test_a_network_for_other_inputs_or_outputs_is_not_scored(data):
    [result] = marked(snapshot(run_at(f"data={data}")))
    assert (result["score"], "do not fit this data" in result["reason"]) == (None, True)


def test_a_network_from_python_is_scored_with_its_scaling_and_can_be_shown(tmp_path):
    rows, net = builtin("spiral", split=100).train, Network(2, 1, [16, 16], optimizer="adam")
    net.train(*rows, epochs=300)
    net.save(tmp_path / "ada.nnp")
    fresh = builtin("spiral", split=100, samples=1999).train
    [result] = marked((tmp_path / "ada.nnp").read_bytes(), "ada.nnp")
    expected = np.mean(net.classify(fresh.inputs) == fresh.targets[:, 0])
    assert (result["name"], result["score"]) == ("ada", pytest.approx(expected, abs=0.005))
    page, data = Page("lesson=smallest-spiral"), as_base64((tmp_path / "ada.nnp").read_bytes())
    page.send("mark", files=[{"name": "ada.nnp", "size": 0, "data": data}])
    assert page.settle().send("show", row=0) == []
    assert page.parts["standing"]["score"] == page.parts["marks"]["rows"][0]["score"]


@pytest.mark.parametrize(
    ("setup", "goal"),
    [("data=xor", "100%"), ("data=curve&stop=learned", "0.9"), ("data=blobs&stop=30", "95%")],
)
def test_tables_amounts_and_several_classes_can_be_challenges(setup, goal):
    lesson = open_address(address_of(f"# A\n## B\n@setup {setup}\n@goal {goal}")).lesson
    before, after = (lesson.challenge.judge(run) for run in (run_at(setup), play(run_at(setup))))
    assert (before.reason.startswith("It scores"), after.reason) == (True, "")


def test_the_smallest_that_pass_come_first_and_copies_are_flagged():
    runs = trained(), trained("layers=2"), trained("layers=8,8", 3000), trained()
    table = marked("\n".join(map(link, "ABCD", runs, strict=True)).encode())
    assert [(it["rank"], it["name"], it["identical_group"]) for it in table] == [
        (1, "C", None),
        (2, "A", 1),
        (2, "D", 1),
        (None, "B", None),
    ]
    assert table[1]["reason"] == "Its weights are identical to those of D."


def class_rows():
    return [
        ["Timestamp", "Your name", "Student link (from https://class.example/#lesson=luck)"],
        ["5 Jan", "Zoë", link("Zoë")],
        ["5 Jan", "Ben, B", link("Ben")[:-40]],
        ["5 Jan", "Cy", "https://class.example/s/abcdefghijkl"],
        ["5 Jan", "Di", "https://class.example/#data=spiral&layers=8,8"],
        ["5 Jan", "Ed", f"Sorry, it is late.\nTomorrow? &#{'9' * 5000};"],
        [
            "5 Jan",
            "Flo",
            f"https://scan.example/?url={quote(link('', trained('layers=2')), safe='')}",
        ],
        ["5 Jan", "Gus", " ".join(f"#link={at}" for at in range(2500))],
    ]


def as_text(encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(class_rows())
    return text.getvalue().encode(encoding)


def as_xlsx():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"strings_to_urls": False}) as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Replies")
        for at, row in enumerate([["Week 1"], *class_rows()]):
            sheet.write_row(at, 0, row)
    return data.getvalue()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def as_ods():
    def row(cells):
        texts = (f"<t:table-cell><p>{it.replace('&', '&amp;')}</p></t:table-cell>" for it in cells)
        rest = '<t:table-cell t:number-columns-repeated="999"/>'
        return f"<t:table-row>{''.join(texts)}{rest}</t:table-row>"

    space = "urn:oasis:names:tc:opendocument:xmlns:table:1.0"
    rows = "".join(map(row, class_rows()))
    return zipped({"content.xml": f'<t:table xmlns:t="{space}">{rows}</t:table>'})


@pytest.mark.parametrize(
    "make",
    [
        as_text,
        lambda: as_text("cp1252", delimiter=";"),
        lambda: b"Week 1\n\n" + as_text(),
        lambda: as_text("utf-16", delimiter="\t"),
        lambda: as_text("utf-8-sig", quoting=csv.QUOTE_ALL),
        lambda: zipped({"week 1/replies.csv": as_text(), "__MACOSX/._replies.csv": "x"}),
        as_xlsx,
        as_ods,
    ],
    ids=["csv", "semicolons", "title", "utf-16", "quoted", "zip", "xlsx", "ods"],
)
def test_every_student_in_an_export_is_listed_and_a_broken_one_stops_nobody(make):
    reasons = {each["name"]: each["reason"] or "" for each in marked(make())}
    expected = {"Ben, B": "cut short", "Cy": "fetches nothing", "Di": "no weights"}
    expected |= {"Ed": "no link", "Flo": "the goal is 97%", "Gus": "2,500 links"}
    assert (reasons.pop("Zoë"), reasons.keys()) == ("", expected.keys())
    assert all(words in reasons[name] for name, words in expected.items())


def test_a_link_in_prose_or_a_web_page_counts_once():
    url = link("")
    text = f'Ada: {url}.\n<p>Ben <a href="{url}">{url}</a></p>\nThanks, all!'
    assert [(each["name"], each["passed"]) for each in marked(text.encode())] == [
        ("Ada", True),
        ("Ben", True),
    ]


@pytest.mark.parametrize("packing", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA])
def test_a_damaged_or_oversized_member_of_an_archive_stops_no_other(packing):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", packing) as archive:
        for name in "ABC":
            archive.writestr(f"{name}.nnp", hand_in_file(trained(), name))
        archive.writestr("D.nnp", bytes(41_000_000), zipfile.ZIP_DEFLATED)
        data.getbuffer()[archive.getinfo("B.nnp").header_offset + 60] ^= 0xFF
    passed = {
        it["name"]: it["passed"] for it in results_of(entries_in("all.zip", 1, data.getvalue()))
    }
    assert passed == {"A": True, "B": False, "C": True, "D": False}


def test_other_training_data_is_pointed_out_even_if_it_passes():
    [result] = marked(snapshot(trained("layers=12,12&samples=2000")))
    assert (result["passed"], result["reason"]) == (
        True,
        "It was trained on other data: samples 2000.",
    )


def test_marking_waits_for_memory_and_never_ends_early():
    class Tight(Host):
        def reserve(self, purpose, size):
            if purpose == "marks" and size > room:
                raise FullError

    room, data = 10**9, "\n".join(map(link, "ABC")).encode()
    page = Page("lesson=smallest-spiral", Tight(Clock()))
    page.send("mark", files=[{"name": "file", "size": len(data), "data": as_base64(data)}])
    room = 0
    assert page.session.work() < 2
    assert "still being marked" in page.send("save-marks")[0]
    room = 10**9
    assert len(page.settle().parts["marks"]["rows"]) == 3


def test_an_archive_that_swells_is_refused():
    [result] = marked(zipped({f"{at}.txt": bytes(3_900_000) for at in range(11)}))
    assert "over 40 MB" in result["reason"]


@given(st.data())
def test_any_damage_gives_an_entry_and_no_error(data):
    files = hand_in_file(trained("layers=2"), "A"), as_text(), as_xlsx(), as_ods()
    whole = data.draw(st.sampled_from(range(4)).map(files.__getitem__))
    at = data.draw(st.floats(0, 1).map(lambda share: int(share * len(whole))))
    cut, more = data.draw(st.sampled_from([0, 1, 50, 10**6])), data.draw(st.binary(max_size=4))
    assert marked(whole[:at] + more + whole[at + cut :])


def test_the_command_marks_files_and_folders_and_names_stay_text(run):
    Path("in").mkdir()
    Path("in/a.nnp").write_bytes(hand_in_file(trained(), "=1+1;@A\x1b[2J"))
    Path("in/big.nnp").write_bytes(hand_in_file(trained(), "Big") + bytes(5_000_000))
    line = "mark smallest-spiral in gone.nnp --out marks.csv"
    table = json.loads(run(f"{line} --json"))
    assert [(each["name"], each["passed"]) for each in table] == [
        ("=1+1;@A [2J", True),
        ("big", False),
        ("gone", False),
    ]
    assert ("too large" in table[1]["reason"], "Cannot read" in table[2]["reason"]) == (True, True)
    rows = list(csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines()))
    assert [rows[0][key] for key in ("name", "passed", "parameters")] == [
        "'=1+1;@A [2J",
        "yes",
        "205",
    ]
    assert run(line).endswith("1 of 3 hand-ins passed.\n")
    assert "would replace" in run("mark smallest-spiral in --out fruit.csv", fails=True)


def test_the_command_takes_a_lesson_as_a_file_or_a_link_and_says_what_is_wrong_with_it(run):
    text = "# A\n## B\n@setup data=spiral\n@goal 90%\n@limit 100"
    Path("week.md").write_text(text)
    for lesson in "week.md", f"https://class.example/#{address_of(text)}":
        assert "205 parameters; the limit is 100" in run(f"mark {lesson} {link('Ada')}")
    Path("week.md").write_text(text.replace("90%", "ninety"))
    assert "Line 4:" in run("mark week.md fruit.csv", fails=True)
    assert "nothing to mark" in run("mark luck fruit.csv", fails=True)


def test_the_page_and_the_command_agree_and_a_marked_network_can_be_shown():
    page, data = Page("lesson=smallest-spiral"), as_text()
    file = {"name": "file", "size": len(data), "data": as_base64(data)}
    assert page.send("mark", files=[file]) == []
    rows = page.settle().parts["marks"]["rows"]
    assert [(it["name"], it["reason"]) for it in rows] == [
        (it["name"], it["reason"] or "") for it in marked(data)
    ]
    later = as_text() + f"6 Jan,Hal,{link('Zoë')}".encode()
    page.send("mark", start=1, files=[{"name": "again", "size": 0, "data": as_base64(later)}])
    first, second, *rest = page.settle().parts["marks"]["rows"]
    assert (len(rest), second["source"]) == (len(rows) - 1, "again, row 9 (Hal)")
    assert first["reason"] == "Its weights are identical to those of the one from Hal."
    assert page.send("show", row=rows[0]["id"]) == []
    assert page.parts["standing"]["score"] == rows[0]["score"]
    assert "cut short" in page.send("show", row=1)[0]
