"""Diagnosis over random combinations of the menus: python -m tests.benchmarks.diagnosis"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from playground.experiment.commands import Play
from playground.experiment.playback import Playback
from playground.formats.address import Address
from tests.analysis import menus
from tests.analysis.cases import playing, watch
from tests.benchmarks.report import Report


def _helps(address, end, late):
    player = playing(address)
    watch(player, 700)
    if late and player.run.status.halt != "diverged":
        player.apply(Play())
        watch(player, late, until_hint=False)
    if not (player.jobs.diagnosis and player.jobs.diagnosis.remedy):
        return False
    player.take_remedy()
    reached = menus.course(player.run, menus.horizon(player.run))[-3:].mean()
    return bool(reached > max(menus.FAILING, end + 0.15))


def examine(seed):
    values = menus.combination(seed)
    address = str(Address(menus.run_with(values).settings, Playback(play=True)))
    address = "&".join(it for it in address.split("&") if not it.startswith(("speed", "play")))
    health, end = menus.health(values)
    found = {"health": health, "address": address}
    if health != "neither":
        start = time.process_time()
        hint = watch(playing(address), 700 if health == "failing" else 2000)
        found |= {"cause": hint and hint["cause"], "seconds": time.process_time() - start}
        if hint and health == "failing":
            found["true"] = menus.is_true(hint["cause"], values, end)
            found["helps"], found["helps late"] = (_helps(address, end, it) for it in (0, 1000))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=200_000, help="the first combination's seed")
    parser.add_argument("--count", type=int, default=1000)
    options, report = parser.parse_args(), Report()
    with ProcessPoolExecutor() as pool:
        found = list(pool.map(examine, range(options.first, options.first + options.count)))
    failing, healthy = ([it for it in found if it["health"] == x] for x in ("failing", "healthy"))
    told, alarms = ([it for it in runs if it["cause"]] for runs in (failing, healthy))
    for each in [it for it in failing if not (it.get("true") and it["helps late"])] + alarms:
        print(each)

    def share(runs, name):
        return 100 * np.mean([bool(each.get(name)) for each in runs])

    report.at_least(f"true cause, of {len(failing)} failing", share(failing, "true"), 90, "%")
    report.at_most(f"alarms, of {len(healthy)} healthy", share(healthy, "cause"), 1.99, "%")
    report.at_least(f"remedy helps, of {len(told)}", share(told, "helps"), 90, "%")
    report.at_least("remedy helps 1,000 epochs late", share(told, "helps late"), 90, "%")
    median, slow = np.percentile([each["seconds"] for each in told], [50, 95])
    print(f"Training and diagnosis took {median:.2f} s; the 95th percentile is {slow:.2f} s.")
    report.finish()


if __name__ == "__main__":
    main()
