/** The confusion matrix: a table of counts or, for many classes, a picture. */

import { fillRows } from "draw/cells";
import { find, setText, trackPointer } from "draw/dom";
import { paintShades } from "draw/pixels";
import { setProse } from "draw/prose";
import { createTooltip } from "draw/tooltip";

const MOST_NAMED = 4;
const MOST_DIGITS_ACROSS = 30;

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const table = find(element, "#confusion", HTMLTableElement);
  const [body, picture] = [table.tBodies[0], find(element, "canvas", HTMLCanvasElement)];
  const key = find(element, ".key");
  const tooltip = createTooltip();
  /** @type {import("draw/dom").Pointer | null} */
  let pointer = null;
  /** For pictures, a cell opens in the gallery. */
  let [opens, pointedAt] = [false, [0, 0]];

  /** @param {Event} event */
  function open({ target }) {
    if (!(opens && target instanceof HTMLTableCellElement && target.tabIndex === 0)) return;
    const row = /** @type {HTMLTableRowElement} */ (target.parentElement);
    send({ type: "look", cell: [row.sectionRowIndex, target.cellIndex - 1] });
  }
  body.addEventListener("click", open);
  body.addEventListener("keydown", (event) => event.key === "Enter" && open(event));
  picture.addEventListener("click", () => opens && send({ type: "look", cell: pointedAt }));

  /**
   * @param {number[][]} counts
   * @param {string[]} names
   */
  function tabulate(counts, names) {
    // Where there is no room for the names, they go by number, with a key.
    const isDense = names.length > MOST_NAMED;
    const isNumbered = names.some((name) => name.length > (isDense ? 2 : 20 / names.length + 1));
    const across = names.map((name, at) => (isNumbered ? String(at + 1) : name));
    const down = across.map((name) => (isDense ? name : `Truly ${name}`));
    const numbering = names.map((name, at) => `${at + 1}: ${name}`).join(", ");
    const sides = isDense ? "Each row is a true class, and each column an answer. " : "";
    setText(key, sides + (isNumbered ? numbering : ""));
    table.classList.toggle("dense", isDense);
    fillRows(table.createTHead(), [[isDense ? "" : "Answered", ...across]], "th");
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
        if (!(opens && count)) cell.removeAttribute("tabindex");
        else if (cell.tabIndex < 0) cell.tabIndex = 0;
      });
    });
  }

  const redraw = store.watch(
    ["data", "answers", "tab", "theme"],
    ({ data, answers, tab, theme }) => {
      opens = data.isPictures && !(tab.watching || tab.isRecording);
      picture.classList.toggle("opens", opens);
      const counts = answers.confusion;
      element.toggleAttribute("hidden", !counts);
      if (!counts) return;
      const names =
        data.table?.classes ?? (data.task === "multiclass" ? data.outputNames : ["orange", "blue"]);
      setProse(
        find(element, ".note"),
        `Confusion matrix, on ${answers.scoredOn}${opens ? ". Press a cell to see its pictures." : ""}`,
      );
      // A class's total never changes, so neither does this choice.
      const totals = counts.map((row) => row.reduce((sum, count) => sum + count, 0));
      const digits = Math.max(3, String(Math.max(...totals)).length);
      table.toggleAttribute("hidden", names.length * digits > MOST_DIGITS_ACROSS);
      key.toggleAttribute("hidden", Boolean(table.hidden));
      picture.toggleAttribute("hidden", !table.hidden);
      if (!table.hidden) return tabulate(counts, names);

      const shades = counts.flatMap((row, truth) => {
        const whole = totals[truth] || 1;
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
      pointedAt = [truth, answer];
      const title = `Truly ${names[truth]}, answered ${names[answer]}`;
      tooltip.show(pointer, title, String(counts[truth][answer]));
    },
  );
  trackPointer(picture, (at) => {
    pointer = at;
    redraw();
  });
}
