/** The confusion matrix: a table of counts or, for many classes, a picture. */

import { fillRows } from "draw/cells";
import { find, setText, trackPointer } from "draw/dom";
import { paintShades } from "draw/pixels";
import { createTooltip } from "draw/tooltip";

const MOST_NAMED = 4;
const MOST_COUNTED = 10;

/** @type {import("types").Mount} */
export function mount(element, store) {
  const table = find(element, "#confusion", HTMLTableElement);
  const [body, picture] = [table.tBodies[0], find(element, "canvas", HTMLCanvasElement)];
  const tooltip = createTooltip();
  /** @type {import("draw/dom").Pointer | null} */
  let pointer = null;

  /**
   * @param {number[][]} counts
   * @param {string[]} names
   */
  function tabulate(counts, names) {
    // Past a few classes there is no room for names across, so they go by number.
    const isNumbered = names.length > MOST_NAMED && names.some((name) => name.length > 2);
    const across = names.map((name, at) => (isNumbered ? String(at + 1) : name));
    const down = names.map((name, at) => (isNumbered ? `${at + 1} ${name}` : `Truly ${name}`));
    fillRows(table.createTHead(), [["Answered", ...across]], "th");
    fillRows(
      body,
      counts.map((row, truth) => [down[truth], ...row.map(String)]),
      "td",
    );
    counts.forEach((row, truth) => {
      row.forEach((count, answer) => {
        const kind = count === 0 ? "none" : truth === answer ? "right" : "wrong";
        const cell = body.rows[truth].cells[answer + 1];
        if (cell.className !== kind) cell.className = kind;
      });
    });
  }

  const redraw = store.watch(["data", "answers", "theme"], ({ data, answers, theme }) => {
    const counts = answers.confusion;
    element.toggleAttribute("hidden", !counts);
    if (!counts) return;
    const names =
      data.table?.classes ?? (data.task === "multiclass" ? data.outputNames : ["orange", "blue"]);
    setText(find(element, ".note"), `Confusion matrix, on ${answers.scoredOn}`);
    table.toggleAttribute("hidden", names.length > MOST_COUNTED);
    picture.toggleAttribute("hidden", !table.hidden);
    if (!table.hidden) return tabulate(counts, names);

    const shades = counts.flatMap((row, truth) => {
      const whole = row.reduce((sum, count) => sum + count, 0) || 1;
      return row.map((count, answer) => (truth === answer ? 127 : -127) * (count / whole) ** 0.5);
    });
    paintShades(picture, Int8Array.from(shades), names.length, theme);
    if (!pointer) return tooltip.hide();
    const [answer, truth] = [pointer.x, pointer.y].map((at) =>
      Math.max(
        0,
        Math.min(names.length - 1, Math.floor((at / picture.clientWidth) * names.length)),
      ),
    );
    const title = `Truly ${names[truth]}, answered ${names[answer]}`;
    tooltip.show(pointer, title, String(counts[truth][answer]));
  });
  trackPointer(picture, (at) => {
    pointer = at;
    redraw();
  });
}
