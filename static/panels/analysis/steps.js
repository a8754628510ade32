/** Step by step: the stages of the next update, and the working for one unit or weight. */

import { fillRows, withText } from "draw/cells";
import { find, setText } from "draw/dom";

const STAGE_MS = 1100;

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const [back, next, animate] = ["back", "next", "animate"].map((name) =>
    find(element, `#stage-${name}`, HTMLButtonElement),
  );
  const row = find(element, "#stage-row", HTMLSelectElement);
  let [stage, last, timer] = [0, 0, 0];

  /** @param {number} to */
  function go(to) {
    clearTimeout(timer);
    stage = to;
    send({ type: "look", stage });
  }
  /** @param {number} to */
  function playFrom(to) {
    go(to);
    if (to < last) timer = setTimeout(playFrom, STAGE_MS, to + 1);
  }
  back.addEventListener("click", () => go(Math.max(0, stage - 1)));
  next.addEventListener("click", () => {
    if (stage === last) send({ type: "step" });
    go(stage === last ? 0 : stage + 1);
  });
  animate.addEventListener("click", () => playFrom(0));
  row.addEventListener("change", () => send({ type: "look", row: row.selectedIndex }));

  store.watch(["study"], ({ study }) => {
    if (study.tab !== "steps") return clearTimeout(timer);
    const { rows = [], lines = [], stages = 1 } = study;
    [stage, last] = [study.stage ?? 0, stages - 1];
    setText(next, stage === last ? "Apply" : "Next");
    setText(find(element, "#stage-summary"), study.summary ?? "There are no rows to learn from.");
    setText(find(element, "#stage-subject"), study.subject ?? "");
    find(element, "#stage-lines").replaceChildren(...lines.map((line) => withText("li", line)));
    fillRows(find(element, "tbody", HTMLTableSectionElement), study.gathering ?? [], "td");
    row.replaceChildren(...rows.map((inputs, at) => new Option(`${at + 1}: ${inputs}`)));
    row.selectedIndex = study.row ?? 0;
    for (const phase of element.querySelectorAll(".phases span")) {
      phase.classList.toggle("now", phase.textContent === study.phase);
    }
  });
}
