import pytest

from tests.support.host import player_at


@pytest.fixture
def clock():
    return [100.0]


def work_for(player, clock, seconds):
    end = clock[0] + seconds
    while clock[0] < end:
        clock[0] += player.work()


@pytest.mark.parametrize("speed", [1, 50, 10_000])
def test_the_pace_is_the_speed(clock, speed):
    player = player_at(f"speed={speed}&stop=never&play=1", lambda: clock[0])
    work_for(player, clock, 10)
    assert player.run.epoch == pytest.approx(10 * speed, rel=0.005)


def test_a_bare_address_learns_in_about_five_seconds(clock):
    player = player_at("", lambda: clock[0])
    work_for(player, clock, 4)
    assert player.run.is_training
    work_for(player, clock, 2)
    assert player.run.status.halt == "goal"


def test_lost_time_is_not_made_up_in_a_rush(clock):
    player = player_at("speed=10&play=1", lambda: clock[0])
    clock[0] += 3600
    work_for(player, clock, 1)
    assert player.run.epoch <= 12
