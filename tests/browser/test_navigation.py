"""No sequence of Back, Forward, pasted links and reloads loses a run or its undo steps."""

import random
import time
from contextlib import suppress
from dataclasses import dataclass, replace

import pytest
from playwright.sync_api import Error

from tests.support import firefox

# The last is too large for session storage to hold several of.
LAYERS = ["3", "5,2", "6", "128,128,128&rate=0.0001&optimizer=adam"]
SEEN = """[
  window.isOld ? "old" : location.hash.slice(1),
  document.querySelector("#network")?.dataset.layerSizes,
  document.querySelector("#epoch")?.textContent,
  document.querySelector("#undo")?.matches(":enabled"),
  document.querySelector("#play")?.matches(":enabled"),
].join(" ")"""


@dataclass(frozen=True)
class Expected:
    layers: str
    seed: int = 0
    epoch: int = 0
    earlier: tuple = ()

    @property
    def address(self):
        return f"layers={self.layers}{f'&seed={self.seed}' if self.seed else ''}"

    def __str__(self):
        sizes = f"2,{self.layers.partition('&')[0]},1"
        return f"{self.address} {sizes} {self.epoch} {str(bool(self.earlier)).lower()} true"


def wait_until_shown(page, expected):
    seen, deadline = None, time.monotonic() + 30
    while seen != str(expected):
        assert time.monotonic() < deadline, f"{seen} is not {expected}"
        with suppress(Error, RuntimeError):  # The page is between two loads.
            seen = page.evaluate(f"new Promise(setTimeout).then(() => {SEEN})")


def click(page, selector):
    page.evaluate(f"document.querySelector('{selector}').click()")


def wander(page, url, seed, moves):
    dice, entries, at = random.Random(seed), [Expected("3")], 0
    page.goto(f"{url}#layers=3")
    wait_until_shown(page, entries[0])
    for _ in range(moves):
        here = entries[at]
        move = dice.choice(
            [
                "step",
                "step",
                "reseed",
                "undo",
                "link",
                "same",
                "bad",
                "reload",
                "back",
                "back",
                "forward",
                "flick",
            ]
        )
        if move == "step":
            click(page, '[data-command="step"]')
            entries[at] = replace(here, epoch=here.epoch + 1)
        elif move == "reseed":
            click(page, '[data-command="reseed"]')
            entries[at] = Expected(here.layers, here.seed + 1, 0, (here,))
        elif move == "undo" and here.earlier:
            click(page, "#undo")
            entries[at] = here.earlier[0]
        elif move == "link" and (new := Expected(dice.choice(LAYERS))).address != here.address:
            page.evaluate(f"location.hash = '{new.address}'")
            entries[(at := at + 1) :] = [new]
        elif move == "bad":  # It makes an entry that keeps the run, at the same address.
            page.evaluate("location.hash = 'data=spirl'")
            entries[(at := at + 1) :] = [here]
        elif move == "same":
            page.evaluate("location.assign(location.href)")
        elif move == "reload":
            page.evaluate("window.isOld = true, void setTimeout(() => location.reload())")
        elif move in ("back", "forward") and 0 <= (
            to := at + (1 if move == "forward" else -1)
        ) < len(entries):
            show_after(page, to - at)
            at = to
        elif move == "flick" and at > 0:  # There and back, without waiting for the server.
            show_after(page, -1)
            show_after(page, 1)
        wait_until_shown(page, entries[at])

    page.evaluate("window.isOld = true, void setTimeout(() => location.reload())")
    wait_until_shown(page, entries[at])
    for to in [*range(at - 1, -1, -1), *range(1, len(entries))]:
        show_after(page, to - at)
        wait_until_shown(page, entries[at := to])


def show_after(page, steps):
    page.evaluate(
        "new Promise((done) => {"
        f"addEventListener('popstate', () => done(), {{ once: true }}); history.go({steps}); }})"
    )


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.chromium_only
def test_in_chromium(open_tab, page_url, seed):
    wander(open_tab("layers=3").page, page_url, seed, 60)


@pytest.mark.skipif(not firefox.PATH, reason="Firefox is not installed.")
@pytest.mark.long
def test_in_firefox(page_url, tmp_path):
    with firefox.firefox_page(tmp_path) as page:
        wander(page, page_url, 2, 60)
        assert page.faults == []


@pytest.mark.chromium_only
def test_entering_a_bare_address_again_keeps_the_run(open_tab):
    tab = open_tab()
    tab.expect_state("learned")
    tab.press("Step")
    tab.expect_text("#epoch", "236")
    tab.page.evaluate("location.hash = 'layers=3'")
    tab.expect_sizes("2,3,1")
    tab.page.go_back()
    tab.expect_sizes("2,4,1")
    paused = tab.text("#status")
    with tab.page.expect_event("load"):
        tab.page.evaluate("location.assign(location.href)")
    tab.expect_text("#status", paused)
