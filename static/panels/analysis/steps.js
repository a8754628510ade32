/** Step by step: the stages of the next update, and the working for one unit or weight. */

import { withText } from "draw/cells";
import { find, setText } from "draw/dom";
import { setProse } from "draw/prose";

const STAGE_MS = 1800;

/** @param {import("frames").Equation} line */
function equation({ name, rule, numbers, value }) {
  const item = withText("li", "", { className: rule ? "" : "given" });
  const [words, figures] = [withText("p", "", { className: "rule" }), withText("p", "")];
  setProse(words, `${name} = ${rule}`);
  // A line may break between terms, but not within one.
  const terms = numbers.replace(/ ([×÷]) /g, "\u00a0$1\u00a0");
  figures.append(
    `${rule ? "" : `${name} `}= ${terms && `${terms} =\u00a0`}`,
    withText("strong", value),
  );
  item.append(...(rule ? [words] : []), figures);
  return item;
}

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

  let shown = "";
  store.watch(["study"], ({ study }) => {
    if (study.tab !== "steps") return clearTimeout(timer);
    const { rows = [], working = [], stages = [] } = study;
    [stage, last] = [study.stage ?? 0, stages.length - 1];
    const phase = stages[stage]?.[0];
    setText(next, stage === last ? "Apply" : "Next");
    next.disabled = animate.disabled = stages.length === 0;
    setText(find(element, "#stage-subject"), study.subject ?? "");
    setProse(find(element, "#stage-summary"), study.summary ?? "There are no rows to learn from.");
    const others = phase === "update" ? "another line, or a unit for its bias" : "another unit";
    setText(
      find(element, "#stage-pick"),
      study.place ? `In the diagram, you can pick ${others}.` : "",
    );
    find(element, "#stage-lines").replaceChildren(...working.map(equation));
    if (shown !== study.subject) find(element, ".working").scrollTop = 0;
    shown = study.subject ?? "";
    row.replaceChildren(...rows.map((name) => new Option(name)));
    row.selectedIndex = study.row ?? 0;
    for (const each of element.querySelectorAll(".phases span")) {
      each.classList.toggle("now", each.textContent === phase);
    }
  });
}
