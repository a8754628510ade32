"""Whatever is clicked, the page logs no error and can still train."""

import random

import pytest

from tests.support.tables import fruit, write

TARGETS = """() => {
  const scope = document.querySelector("dialog[open]") ?? document.body;
  const wanted = "button, select, summary, input:not([type=text], [type=file]), .stage, tbody tr";
  const unwanted = ":disabled, .choose-file, #choose-folder, #predict-file";
  return [...scope.querySelectorAll(`${wanted}, #pad`)].filter(
    (each) => each.checkVisibility() && !each.matches(unwanted),
  );
}"""
CLICK_POINT = """(all, [pick, across, down]) => {
  const target = all[Math.floor(pick * all.length)];
  if (target instanceof HTMLSelectElement) {
    target.selectedIndex = Math.floor(across * target.length);
    target.dispatchEvent(new Event("change", { bubbles: true }));
    return null;
  }
  target.scrollIntoView({ block: "center" });
  const { left, top, width, height } = target.getBoundingClientRect();
  return [left + across * width, top + down * height];
}"""


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.server_only)])
@pytest.mark.long
def test_random_clicks(open_tab, tmp_path, seed):
    tab, dice = open_tab("play=1&stop=never"), random.Random(seed)
    page = tab.page
    if seed % 2:
        page.get_by_label("A table or a saved network").set_input_files(write(tmp_path, fruit()))
        tab.press("Train")
    for _ in range(90):
        shares = [dice.random() for _ in range(3)]
        if point := page.evaluate_handle(TARGETS).evaluate(CLICK_POINT, shares):
            page.mouse.click(*point)
        if dice.random() < 0.25:
            page.keyboard.press("Escape")
    page.evaluate("document.querySelectorAll('dialog[open]').forEach((each) => each.close())")
    page.evaluate("location.hash = 'seed=7&speed=max&stop=123&play=1'")
    tab.expect_text("#status", "Stopped at epoch 123, as set")
