/** The score on training and test rows and, for one's own table, a baseline's. */

import { fillRows } from "draw/cells";
import { find, setText } from "draw/dom";
import { setProse } from "draw/prose";

/** @type {import("types").Mount} */
export function mount(element, store) {
  const scores = find(element, "#scores", HTMLTableElement);
  store.watch(["data", "answers"], ({ data, answers }) => {
    // A truth table's own rows already say how its training goes.
    element.toggleAttribute("hidden", (answers.scores ?? []).length < (data.isTruthTable ? 2 : 1));
    setText(
      find(element, "h2"),
      data.table && !data.isPictures ? `Predicting ${data.table.target}` : "",
    );
    fillRows(scores.createTHead(), [answers.heads ?? []], "th", setProse);
    fillRows(scores.tBodies[0], answers.scores ?? [], "td", (cell, text) =>
      (cell.previousSibling ? setText : setProse)(cell, text),
    );
    find(element, ".size").classList.toggle("is-optional", !data.table);
    setText(find(element, "#parameters"), answers.parameters?.toLocaleString("en") ?? "");
    setText(find(element, "#losses"), answers.losses ?? "");
    setText(find(element, "#chosen"), answers.chosen ?? "");
  });
}
