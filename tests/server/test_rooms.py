import secrets

import pytest

from playground.live.host import Site
from playground.live.session import Session
from playground.server.hosting import Hosting
from playground.server.rooms.registry import Presenter, Rooms, Viewer
from playground.server.services import ServerHost, Services


@pytest.fixture
def teacher(client):
    client.command("open", address="layers=3&stop=never")
    return client


@pytest.fixture
def watch(server, connect):
    def watch_(room):
        viewer = connect(server.url)
        assert viewer.command("open", address=room) == []
        return viewer

    return watch_


def test_viewers_follow_are_counted_and_cannot_steer(teacher, watch):
    room = teacher.present()
    viewers = [watch(room) for _ in range(3)]
    teacher.wait_for("tab", audience=3)
    teacher.command("step")
    for viewer in viewers:
        viewer.wait_for("progress", epoch=1)
        assert viewer.progress == teacher.progress
        assert "Only the presenter steers" in viewer.command("reset")[0]
        assert "context" not in viewer.parts["tab"]  # It would hold the presenter's key.
    viewers[0].socket.close()
    teacher.wait_for("tab", audience=2)
    assert teacher.progress["epoch"] == 1


def test_a_comparison_is_presented_and_forked(teacher, watch):
    viewer = watch(teacher.present())
    teacher.command("set", values={"stop": 30, "speed": "max"})
    teacher.command("compare", text="rate:0.1,1")
    viewer.wait_for("progress", epoch=30, playing=False)
    shown = viewer.parts["comparison"]["packets"].tobytes()
    assert viewer.command("fork") == []
    viewer.wait_for("progress", epoch=30, playing=False)
    assert viewer.parts["comparison"]["packets"].tobytes() == shown
    assert viewer.command("carry-on", contender=1) == []


def test_a_hand_in_waits_for_a_presenter_who_is_reloading_and_reaches_nobody_else(
    server, connect, watch
):
    teacher, key = connect(server.url), secrets.token_hex(16)
    teacher.command("open", address="lesson=smallest-spiral")
    room = teacher.present(key)
    student, other = watch(room), watch(room)
    student.wait_for("lesson", id="smallest-spiral")
    assert student.command("fork") == []
    teacher.socket.close()
    assert student.command("hand-in", name="Ada", to="room") == []
    assert student.parts["tab"]["delivery"] == "sending"

    teacher = connect(server.url)
    teacher.command("open", address="lesson=smallest-spiral")
    teacher.present(key)
    while "arrivals" not in teacher.parts:
        teacher.pull()
    [(id_, lesson, data)] = teacher.parts["arrivals"]["handIns"]
    assert lesson == "smallest-spiral"
    assert teacher.command("mark", files=[{"name": "room", "size": 0, "data": data}]) == []
    teacher.command("received", ids=[id_])
    student.wait_for("tab", delivery="received")
    teacher.wait_for("marks", files=1, isBusy=False)
    assert [row["name"] for row in teacher.parts["marks"]["rows"]] == ["Ada"]
    teacher.command("step")
    other.wait_for("progress", epoch=1)
    assert not {"marks", "arrivals", "guide"} & other.parts.keys()


def test_a_viewer_forks_the_moment_on_screen_and_comes_back(teacher, watch):
    room = teacher.present()
    viewer = watch(room)
    teacher.command("play")
    viewer.wait_for("progress", state="training")
    viewer.pull_until(lambda progress: progress["epoch"] > 20)
    seen = viewer.progress["epoch"]
    assert viewer.command("fork") == []
    assert viewer.progress["epoch"] >= seen
    viewer.command("resize", layer=0, size=7)
    teacher.wait_for("tab", audience=0)
    assert teacher.parts["network"]["sizes"] == [2, 3, 1]
    viewer.command("open", address=room)
    viewer.wait_for("network", sizes=[2, 3, 1])


def test_the_run_goes_on_for_viewers_when_the_teacher_and_another_viewer_stall(teacher, watch):
    room = teacher.present()
    stalled, viewer = watch(room), watch(room)
    stalled.socket.send('{"type":"pull","frames":24}')
    teacher.command("set", values={"speed": 100})
    teacher.command("play")
    viewer.wait_for("progress", state="training")
    viewer.pull_until(lambda progress: progress["epoch"] > 150)


def test_the_latest_tab_with_the_key_presents_and_can_end_the_room(server, teacher, watch, connect):
    key = secrets.token_hex(16)
    viewer, second = watch(teacher.present(key)), connect(server.url)
    second.command("open", address="layers=9")
    second.present(key)
    viewer.wait_for("network", sizes=[2, 9, 1])
    teacher.wait_for("tab", audience=None)
    second.command("present")
    viewer.wait_for("tab", watching="ended")
    assert viewer.command("fork") == []


def test_a_room_with_no_presenter_waits_and_a_cut_link_is_explained(client):
    assert client.command("open", address="room=" + "a" * 16) == []
    assert client.parts["tab"]["watching"] == "empty"
    assert "nothing to fork" in client.command("fork")[0]
    assert "cut short" in client.command("open", address="room=abc")[0]


def test_a_frame_lost_between_processes_is_made_good(monkeypatch):
    now = [100.0]
    monkeypatch.setattr("playground.server.rooms.registry.monotonic", lambda: now[0])
    here, there = Rooms(), Rooms()
    here.relay, there.relay = there.hear, here.hear
    presenter, viewer = Presenter(here, "room"), Viewer(there, "room", lambda: None)

    def show(**packets):
        now[0] += 1
        viewer.count()
        presenter.publish(lambda: packets)
        return viewer.room.packets

    assert show(data=b"xor", progress=b"1") == {"data": b"xor", "progress": b"1"}
    here.relay = lambda _: None
    show(data=b"cloud", progress=b"2")
    here.relay = there.hear
    assert show(data=b"cloud", progress=b"3") == {"data": b"xor", "progress": b"1"}
    assert show(data=b"cloud", progress=b"4") == {"data": b"cloud", "progress": b"4"}


def test_a_viewer_with_room_is_woken_by_every_frame(monkeypatch):
    now, wakes = [100.0], []
    monkeypatch.setattr("playground.server.rooms.registry.monotonic", lambda: now[0])
    services = Services(Hosting(environment={}))
    connection = services.admission.take("", lambda: wakes.append(now[0]))
    viewer = Session(ServerHost.of(services, connection, Site()))
    viewer.receive('{"type": "open", "address": "room=aaaaaaaaaaaaaaaa"}')
    viewer.receive('{"type": "pull", "frames": 8}')
    presenter = Presenter(services.rooms, "a" * 16)
    for frame in range(5):
        assert viewer.next_messages()
        now[0] += 0.04
        presenter.publish(lambda frame=frame: {"progress": bytes([frame])})
    assert len(wakes) == 5


def test_a_presenting_tab_keeps_its_room_when_given_a_rooms_link(teacher):
    assert "open it in another tab" in teacher.command("open", address=teacher.present())[0]
    assert teacher.parts["tab"]["context"]["presents"]


def test_a_fork_is_of_the_moment_that_the_presenter_has_rewound_to(teacher, watch):
    viewer = watch(teacher.present())
    teacher.command("set", values={"stop": 200, "speed": "max"})
    teacher.command("play")
    teacher.wait_for("progress", epoch=200)
    teacher.command("rewind", epoch=64)
    viewer.wait_for("progress", epoch=64)
    viewer.command("fork")
    assert (viewer.progress["epoch"], viewer.progress["loss"]) == (64, teacher.progress["loss"])
    assert viewer.parts["tab"]["canRejoin"]
    teacher.command("present")
    viewer.wait_for("tab", canRejoin=False)


def test_a_room_whose_presenter_is_gone_ends_and_can_come_back(monkeypatch):
    now, rooms = [100.0], Rooms()
    monkeypatch.setattr("playground.server.rooms.registry.monotonic", lambda: now[0])
    presenter, viewer, seen = Presenter(rooms, "room"), Viewer(rooms, "room", lambda: None), []
    presenter.publish(dict)
    presenter.leave()
    for seconds in 1, 5, 10:
        now[0] += seconds
        seen.append(viewer.room.presence)
    Presenter(rooms, "room").publish(dict)
    assert [*seen, viewer.room.presence] == ["live", "away", "ended", "live"]


def test_a_tab_is_told_when_another_takes_over_its_room(server, connect):
    first, second = connect(server.url), connect(server.url)
    key = secrets.token_hex(16)
    for each in first, second:
        each.command("open", address="play=0")
        each.present(key)
    first.wait_for("reply", problems=["Another tab has taken over presenting to your room."])
    assert first.parts["tab"]["context"]["presents"] is None
