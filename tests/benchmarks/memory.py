"""A server with `deploy/render.yaml`'s limits, under uploads, exports and many starts at once.

python -m tests.benchmarks.memory [--files] [--seed N]

It needs Linux, whose kernel keeps each process's exact peak. The figure is the sum of the peaks of
gunicorn's two processes, with all their libraries' pages, so a container's cap would count less.
With --files there are no limits, and each file's peak is set beside the memory claimed for it.
"""

import argparse
import gzip
import io
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import websocket
import xlsxwriter
import yaml

from playground.data.tables.choices import TableLimits
from playground.formats.exports import EXPORTS
from playground.live.host import Host
from tests.benchmarks.report import Report
from tests.support.client import Client
from tests.support.host import Page
from tests.support.server import Server, megabytes

CROWDS = 3, 12, 40, 160
LETTERS = np.array(list("abcdefghijklmnopqrstuvwxyz"))
LARGEST = f"data=spiral&layers={','.join(['128'] * 12)}"


def frame(cells):
    return pl.DataFrame(cells, orient="row")


def as_csv(cells):
    return frame(cells).write_csv().encode()


def as_parquet(cells):
    frame(cells).write_parquet(file := io.BytesIO())
    return file.getvalue()


def as_workbook(cells):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([frame(cells).columns, *cells.tolist()]):
            sheet.write_row(at, 0, row)
    return file.getvalue()


def files(seed):
    """Each kind of file, from one that is usual to one that is near a limit."""
    dice = np.random.default_rng(seed)
    for share in 0.02, dice.uniform(0.1, 0.3), 1:

        def draw(values, rows, columns, share=share):
            return dice.choice(values, (int(rows * share) + 30, columns))

        digits, floats = np.arange(9), dice.normal(size=99_999).round(4)
        words = np.char.add("w", dice.integers(10**6, size=10**5).astype(str))
        essays = np.char.multiply(words[:5000], 60)
        kinds = {
            "300 letters": as_csv(draw(LETTERS, 8000, 300)),
            "300 of a or b": as_csv(draw(LETTERS[:2], 4000, 300)),
            "30 letters": as_csv(draw(LETTERS, 3000, 30)),
            "3 digits": as_csv(draw(digits, 900_000, 3)),
            "300 digits": as_csv(draw(digits, 8000, 300)),
            "5,000 digits": as_csv(draw(digits, 500, 5000)),
            "50 floats": as_csv(draw(floats, 24_000, 50)),
            "12 words, gzipped": gzip.compress(as_csv(draw(words, 100_000, 12))),
            "4 floats and an essay": as_csv(
                np.hstack([draw(floats, 20_000, 4).astype(str), draw(essays, 20_000, 1)])
            ),
            "20 floats, xlsx": as_workbook(draw(floats, 15_000, 20)),
            "50 floats, Parquet": as_parquet(draw(floats, 20_000, 50)),
            "essays, Parquet": as_parquet(draw(essays, 150_000, 2)),
        }
        yield from ((f"{kind} ({len(data) / 1e6:.1f} MB)", data) for kind, data in kinds.items())


def claimed_for(data):
    claims = [0]

    class Counting(Host):
        def reserve(self, purpose, size):
            claims.append(size if purpose == "upload" else 0)

    page = Page(host=Counting(time.perf_counter, table_limits=TableLimits(10)))
    page.send("upload", name="table", size=len(data))
    page.session.receive(data)
    return max(claims) / 1e6


def each_file(report, seed):
    env = {"PLAYGROUND_MEMORY_MB": "inf"}
    everything = list(files(seed))
    for at, (name, data) in enumerate(everything):
        with (
            Server("--port", "0", "--production", env=env).ready() as server,
            Client(server.url) as client,
        ):
            worker = server.processes()[-1]
            client.command("open", address="play=0")
            # The smallest file of the same kind loads the libraries.
            client.upload(everything[at % (len(everything) // 3)][1])
            client.command("discard")
            client.export("csv")  # This waits for earlier jobs.
            before = megabytes(worker, "VmRSS")
            Path(f"/proc/{worker.pid}/clear_refs").write_text("5")  # This resets the peak.
            if client.upload(data).get("outline"):
                client.command("adopt")
            used = megabytes(worker, "VmHWM") - before
        report.at_most(name, used, round(claimed_for(data) + 25), " MB")


def visitor(url, dice, uploads, until, outcomes):
    while time.monotonic() < until:
        with suppress(websocket.WebSocketException, ConnectionError), Client(url) as client:
            layers = dice.choice(["4,2", "4,2", "32,32", "128,128"])
            address = LARGEST if dice.random() < 0.1 else f"data=xor-cloud&layers={layers}"
            client.command("open", address=f"{address}&optimizer=adam&rate=0.001&play=1")
            for _ in range(dice.randrange(5, 40)):
                action = dice.choice(["upload", "export", "starts", "look", *["change"] * 4])
                if time.monotonic() > until:
                    return
                outcomes[action, act(client, action, dice, uploads)] += 1
                time.sleep(dice.random())
        time.sleep(1)


def act(client, action, dice, uploads):
    """Returns whether the server had the memory for it."""
    problems = []
    if action == "upload":
        upload = client.upload(data := dice.choice(uploads))
        problems.append(upload.get("problem", ""))
        if upload.get("outline"):
            client.command("adopt")
            problems.append(client.upload(data, purpose="predict").get("problem", ""))
        client.command("discard")
    elif action == "export":
        client.parts.pop("download", None)
        client.command("export", format=dice.choice(list(EXPORTS)), with_rows=True)
        while not ("download" in client.parts or client.parts["reply"]["problems"]):
            client.pull()
    elif action == "starts":
        client.command("starts")
    elif action == "look":
        client.command("look", tab=dice.choice(["landscape", "space", "steps"]))
    else:
        client.command("reseed")
    return "memory" not in " ".join(problems + client.parts["reply"]["problems"])


def mixed(report, seed):
    blueprint = yaml.safe_load((Path(__file__).parents[2] / "deploy/render.yaml").read_text())
    variables = blueprint["services"][0]["envVars"]
    env = {it["key"]: it["value"] for it in variables if it["key"].startswith("PLAYGROUND")}
    uploads, outcomes = [data for _, data in files(seed)], Counter()
    with Server("--port", "0", "--production", env=env).ready() as server:
        processes = server.processes()
        for count in CROWDS:
            until = time.monotonic() + 40
            with ThreadPoolExecutor(count) as pool:
                dice = [random.Random(f"{seed} {count} {at}") for at in range(count)]
                list(
                    pool.map(
                        lambda it, until=until: visitor(server.url, it, uploads, until, outcomes),
                        dice,
                    )
                )
            peak = sum(megabytes(each, "VmHWM") for each in processes)
            report.at_most(f"peak, after {count} visitors at once", peak, 512, " MB")
    for action in sorted({action for action, _ in outcomes}):
        print(
            f"{action}: {outcomes[action, True]} done, {outcomes[action, False]} refused for memory"
        )
    assert "Traceback" not in server.output, server.output


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--files", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options, report = parser.parse_args(), Report()
    (each_file if options.files else mixed)(report, options.seed)
    report.finish()


if __name__ == "__main__":
    main()
