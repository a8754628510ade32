"""The first seconds of a visit to a server, on a slow or unreliable line."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

pytestmark = pytest.mark.server_only


def test_a_visit_takes_three_requests_and_the_socket(open_tab):
    tab = open_tab()
    tab.expect_state("learned")
    assert tab.page.evaluate("performance.getEntriesByType('resource').length") == 2


def test_a_main_script_that_fails_to_load_is_reported_and_tried_again(open_tab):
    tab = open_tab("speed=max")
    tab.forgive("429")
    tab.page.route("**/main-*.js", lambda route: route.fulfill(status=429))
    tab.page.reload()
    tab.expect_text("#retrying", re.compile("did not load"))
    tab.page.unroute("**/main-*.js")
    expect(tab.page.locator("#retrying")).to_have_count(0)
    tab.wait_until_drawn()


def picture(tab, figure):
    shot = tab.page.locator(f".stage:has({figure})").screenshot()
    return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), int)


def test_the_page_works_without_plotly_and_looks_the_same_when_it_comes(open_tab):
    tab, figures = open_tab("play=0"), ["#network", "#surface", "#curve"]
    tab.forgive("429")
    tab.page.route("**/plotly-*.js", lambda route: route.fulfill(status=429))
    tab.page.reload()
    tab.press("Play")
    tab.expect_state("learned")
    tab.page.mouse.move(0, 0)
    sketches = [picture(tab, each) for each in figures]
    expect(tab.page.locator(".js-plotly-plot")).to_have_count(0)

    tab.page.unroute("**/plotly-*.js")
    tab.wait_until_drawn()
    for figure, sketch in zip(figures, sketches, strict=True):
        expect(tab.page.locator(f"{figure} canvas")).to_have_count(0)
        differs = abs(picture(tab, figure) - sketch).max(axis=2) > 80
        assert differs.mean() < 0.008, figure
