"""One's own tables through each interface, beside scikit-learn and pandas.

python -m tests.benchmarks.tables
"""

import json
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import psutil
from playwright.sync_api import sync_playwright
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from playground import Network
from playground.formats.exports import EXPORTS
from tests.benchmarks.page import COUNT_FRAMES, DISPLAY_RATE
from tests.benchmarks.report import Report, timed
from tests.support import chromium
from tests.support.client import Client
from tests.support.server import COMMAND, Server

TIME_LOAD = """() => {
  let start;
  addEventListener("change", () => { start = performance.now(); }, true);
  new MutationObserver(() => { window.took = (performance.now() - start) / 1000; })
    .observe(document.querySelector(".outline"), { childList: true });
}"""


def write_table(folder, rows, columns, classes=4, **dialect):
    random = np.random.default_rng(0)
    inputs = random.normal(size=(rows, columns - 1))
    mixed = np.tanh(inputs @ random.normal(size=(columns - 1, 8)) / np.sqrt(columns))
    labels = (mixed @ random.normal(size=(8, classes))).argmax(axis=1)
    path = Path(folder, f"{rows}x{columns}{len(dialect)}.csv")
    pl.DataFrame(inputs).with_columns(label=labels).write_csv(path, float_precision=5, **dialect)
    return path


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1000


def reading(report, folder):
    times = []
    for rows, columns, dialect in (
        (100_000, 50, {}),
        (400_000, 50, {}),
        (1_000_000, 20, {}),
        (20_000, 1000, {}),
        (100_000, 50, {"separator": ";", "decimal_comma": True}),
        (100_000, 50, {"quote_style": "always"}),
    ):
        path = write_table(folder, rows, columns, **dialect)
        seconds = timed(Network.from_table, path)
        options = {"sep": ";", "decimal": ","} if "separator" in dialect else {}
        peer = timed(pd.read_csv, path, **options)
        times.append(seconds / rows / columns)
        print(
            f"     from_table, {rows:,} x {columns} {dialect or ''}: {seconds:.2f} s; "
            f"{seconds / peer:.1f} times pandas's bare read"
        )
    report.at_most("time for each cell, four times the rows", times[1] / times[0], 1.3)


def against_scikit_learn(report, path):
    frame = pd.read_csv(path)
    X, y, cut = frame.iloc[:, :-1].to_numpy(), frame["label"].to_numpy(), len(frame) * 3 // 4
    X = StandardScaler().fit(X[:cut]).transform(X)
    peer = MLPClassifier((16,), random_state=0)
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        theirs = timed(peer.fit, X[:cut], y[:cut])
    score, net, ours = peer.score(X[cut:], y[cut:]), Network.from_table(path), 0
    net.train(epochs=0)
    while net.report()["test_score"] < score and ours < theirs:
        ours += timed(net.train, epochs=5)
    name = f"time to scikit-learn's {score:.3f}, {len(frame):,} rows"
    report.at_most(name, 100 * ours / theirs, 50, "%")
    return net


def in_the_page(report, small, large):
    with Server("--port", "0").ready() as server, sync_playwright() as playwright:
        page = chromium.launch(playwright).new_page(viewport={"width": 1280, "height": 720})
        display = page.evaluate(DISPLAY_RATE)
        page.goto(f"{server.url}#stop=never&play=1")
        page.wait_for_selector("#status[data-state=training]")

        def load(path):
            page.get_by_label("A table or a saved network").set_input_files(path)
            page.locator("#upload-adopt:enabled").wait_for()

        page.evaluate(TIME_LOAD)
        load(large)
        report.at_most("page: 100,000 x 50 chosen to previewed", page.evaluate("took"), 3, " s")
        page.click("#upload-adopt")
        report.at_most(
            "server's peak memory", peak_megabytes(psutil.Process(server.process.pid)), 500, " MB"
        )
        page.locator("#upload-adopt").wait_for(state="hidden")
        load(small)
        page.click("#upload-adopt")
        page.get_by_role("combobox", name="Stop").select_option("never")
        page.wait_for_selector("#network[data-layer-sizes^='42,']")
        frames, _ = page.evaluate(COUNT_FRAMES, 4)
        report.at_least("frames drawn, 480 rows of 42 inputs", 100 * frames / display, 50, "%")

        with Client(server.url) as client:
            client.command("open", address="data=xor-cloud&speed=max&play=1")
            data = large.read_bytes()
            client.command("upload", name="large.csv", size=len(data))
            for start in range(0, len(data), 2**20):
                client.socket.send_binary(data[start : start + 2**20])
                client.receive()
            waits = {"while it is read": [], "while it trains": []}
            for when, own in waits.items():
                while len(own) < 20 or client.parts["upload"]["state"] == "reading":
                    client.command("play")
                    time.sleep(0.03)
                    own.append(timed(client.command, "pause"))
                report.at_most(f"slowest Pause {when}", 1000 * max(own), 100, " ms")
                client.command("adopt")
                client.command("set", values={"stop": "never"})


def main():
    report = Report()
    with tempfile.TemporaryDirectory() as folder:
        small, large = write_table(folder, 480, 43), write_table(folder, 100_000, 50)
        in_the_page(report, small, large)
        Network.from_table(small).train(epochs=1)
        reading(report, folder)
        for path in small, large:
            net = against_scikit_learn(report, path)
            for suffix in EXPORTS:
                net.export(Path(folder, f"net.{suffix}"))
            took = {each: timed(net.export, Path(folder, f"net.{each}")) for each in EXPORTS}
            print("     exports:", ", ".join(f"{each} {it:.3f} s" for each, it in took.items()))
            print(f"     predict(file): {timed(net.predict, path):.3f} s")
            start = time.perf_counter()
            printed = subprocess.check_output([*COMMAND, "train", path, "--json"])
            score = json.loads(printed)["test_score"]
            print(
                f"     playground train: {time.perf_counter() - start:.1f} s, scoring {score:.3f}"
            )
    report.finish()


if __name__ == "__main__":
    main()
