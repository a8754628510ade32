"""A whole class on one production server, which this starts on loopback. Exits 1 on a miss.

python tests/benchmarks/load.py --learners 300 --seconds 20
"""

import argparse
import asyncio
import secrets
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[2]))  # So that it also runs as a plain script.

from playground.lessons.catalogue import address_of
from tests.benchmarks import page as page_benchmark
from tests.benchmarks.crowd import GREEDY, LEARNER, Crowd, Page, mixed_class, observe, stall
from tests.benchmarks.report import Report
from tests.support import chromium
from tests.support.client import Client
from tests.support.server import Server
from tests.support.slow_link import slow_link


def usage(server):
    """Threads, descriptors and megabytes, over all its processes."""
    processes = server.processes()
    return (
        sum(each.num_threads() for each in processes),
        sum(each.num_fds() for each in processes),
        sum(each.memory_info().rss for each in processes) / 1e6,
    )


def errors(pages):
    found = [error for page in pages for error in page.errors]
    for error in sorted(set(found))[:3]:
        print("    ", error)
    return len(found)


async def learners(report, server, count, seconds):
    async with Crowd(server.url) as crowd:
        pages = await crowd.join(count, LEARNER, Page.fiddle)
        slowest, p95 = await observe(pages, seconds)
        report.at_least(f"frames a second, slowest of {count} learners", slowest, 10)
        report.at_most("command to frame (p95)", p95, 150, " ms")
        report.at_most("errors", errors(pages), 0)
        report.at_most("memory", usage(server)[2], 1000, " MB")
        report.at_most("largest frame", max(page.largest_frame for page in pages), 6000, " B")
        pace = min(page.epoch - page.first_epoch for page in pages) / seconds
        print(f"     The slowest trained {pace:.0f} epochs a second, of 100 asked for.")


async def mixed(report, server, count, seconds):
    seed = secrets.randbelow(10**6)
    async with Crowd(server.url) as crowd:
        pages = await crowd.join(count, list(mixed_class(count, seed)), Page.fiddle)
        slowest, p95 = await observe(pages, seconds)
        print(f"     The class is made from seed {seed}.")
        report.at_least(f"frames a second, slowest of {count} mixed learners", slowest, 10)
        report.at_most("longest wait for a frame", max(it.longest_gap for it in pages), 1, " s")
        report.at_most("command to frame (p95)", p95, 150, " ms")
        report.at_most("errors", errors(pages), 0)


async def room(report, server, count, seconds):
    async with Crowd(server.url) as crowd:
        (teacher,) = await crowd.join(1, LEARNER, Page.fiddle)
        await teacher.command("present", key=secrets.token_hex(16))
        viewers = await crowd.join(count, teacher.parts["invitation"]["url"].split("#")[1])
        slowest, _ = await observe(viewers, seconds)
        report.at_least(f"frames a second, slowest of {count} viewers", slowest, 10)
        report.at_least("viewers that the teacher sees", teacher.parts["tab"]["audience"], count)
        report.at_most("errors", errors([teacher, *viewers]), 0)


async def homework(report, server, count, seconds):
    """The learners have forked a challenge. While they train, all send in their work at once."""
    lesson = address_of(f"# Homework\n## Cloud\n@setup {LEARNER}\n@goal 90%")

    async def collect():
        """As static/sources/hand-ins.js does."""
        seen, sent = set(), 0
        while True:
            await asyncio.sleep(0.05)
            arrived = teacher.parts.get("arrivals", {}).get("handIns", [])
            if news := [each for each in arrived if each[0] not in seen]:
                seen.update(id_ for id_, _, _ in news)
                await teacher.command("received", ids=[id_ for id_, _, _ in news])
                files = [{"name": "the room", "size": 0, "data": data} for _, _, data in news]
                await teacher.command("mark", start=sent, files=files)
                sent += len(files)

    async def all_at_once():
        await asyncio.sleep(3)
        start = time.perf_counter()
        sent = (it.command("hand-in", name=f"No. {at}", to="room") for at, it in enumerate(pages))
        await asyncio.gather(*sent)
        while len(teacher.parts.get("marks", {}).get("rows", [])) < count:
            await asyncio.sleep(0.05)
        return time.perf_counter() - start

    async with Crowd(server.url) as crowd:
        (teacher,) = await crowd.join(1, lesson)
        await teacher.command("pause")
        await teacher.command("present", key=secrets.token_hex(16))
        pages = await crowd.join(count, teacher.parts["invitation"]["url"].split("#")[1])
        await asyncio.sleep(1)
        for page in pages:
            await page.command("fork")
        for page in pages:
            await page.command("play")
            crowd.start(page.fiddle())
        crowd.start(collect())
        watching = asyncio.gather(observe(pages, seconds), all_at_once())
        (slowest, p95), marked = await asyncio.wait_for(watching, seconds + 40)
        report.at_least(f"frames a second, slowest of {count} who hand in", slowest, 10)
        report.at_most("command to frame (p95)", p95, 150, " ms")
        print(f"     All were in the presenter's table after {marked:.1f} s.")
        told = sum(page.parts["tab"].get("delivery") == "received" for page in pages)
        report.at_least("students who know that it arrived", told, count)
        report.at_most("errors", errors([teacher, *pages]), 0)


async def greedy(report, server, count, seconds):
    async with Crowd(server.url) as crowd:
        pages = await crowd.join(min(count, 100), LEARNER, Page.fiddle)
        hogs = [*await crowd.join(5, GREEDY), *await crowd.join(5, GREEDY, Page.thrash)]
        for _ in range(10):
            crowd.start(stall(server.url))
        slowest, p95 = await observe(pages, seconds)
        report.at_most(f"{len(pages)} learners, 10 greedy, 10 stalled: p95", p95, 150, " ms")
        report.at_least("frames a second, slowest learner", slowest, 10)
        report.at_most("errors", errors(pages + hogs), 0)


async def kill(report, server, count, _seconds):
    async with Crowd(server.url) as crowd:
        pages = await crowd.join(count, LEARNER)
        sharers, links = await crowd.join(5, LEARNER), set()

        async def keep_sharing(page):
            while True:
                await page.command("share", key=secrets.token_hex(16), short=True)
                links.add(page.parts["share"]["url"].split("/")[-1])

        for page in sharers:
            crowd.start(keep_sharing(page))
        await asyncio.sleep(3)
        server.kill()
        await asyncio.sleep(0.5)
        handed_out, last_seen = set(links), [page.epoch for page in pages]
        await asyncio.to_thread(server.restart)
        start = time.perf_counter()
        await asyncio.wait_for(asyncio.gather(*(page.opened.wait() for page in pages)), 60)
        print(f"     All were back {time.perf_counter() - start:.1f} s after the server.")
        await asyncio.sleep(3)
        resumed = sum(
            page.epoch > page.resumed_at >= epoch - 10
            for page, epoch in zip(pages, last_seen, strict=True)
        )
        report.at_least("pages that resumed after kill -9", resumed, count)
    with Client(server.url) as client:
        opened = sum(client.command("open", address=f"stored={id_}") == [] for id_ in handed_out)
    report.at_least("links that still open", opened, max(1, len(handed_out)))


async def churn(report, server, _count, _seconds):
    async def come_and_go(count):
        for _ in range(count // 50):
            async with Crowd(server.url) as crowd:
                for page in (await crowd.join(50, LEARNER))[::2]:
                    page.socket.transport.abort()  # Half of them vanish without a goodbye.
        await asyncio.sleep(2)
        return usage(server)

    before = await come_and_go(100)
    after = await come_and_go(2000)
    for name, first, last, slack in zip(
        ("threads", "descriptors", "MB"), before, after, (0, 0, 5), strict=True
    ):
        report.at_most(
            f"more {name} after 2,000 connections (from {first:.0f})", last - first, slack
        )


def distant(report, server, _count, seconds):
    with slow_link(server.port, 0.15) as url, sync_playwright() as playwright:
        page = page_benchmark.open_training(chromium.launch(playwright), url, "4,2")
        frames, _ = page.evaluate(page_benchmark.COUNT_FRAMES, min(seconds, 5))
        report.at_least("frames a second drawn over a 150 ms round trip", frames, 25)


def main():
    trials = {
        trial.__name__: trial
        for trial in (learners, mixed, room, homework, greedy, kill, churn, distant)
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--learners", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--only", nargs="+", choices=trials, default=list(trials))
    parser.add_argument("--development", action="store_true", help="try Werkzeug, not gunicorn")
    options = parser.parse_args()

    report = Report()
    flags = ["--trusted-proxies", "1"] if options.development else ["--production"]
    for name in options.only:
        print(f"\n{name}")
        with Server("--port", "0", *flags).ready() as server:
            running = trials[name](report, server, options.learners, options.seconds)
            if running:
                asyncio.run(running)
        report.at_most("tracebacks in the server's log", server.output.count("Traceback"), 0)
    report.finish()


if __name__ == "__main__":
    main()
