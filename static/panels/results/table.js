/** The live truth table. A click on a row follows it through the network. */

/** @import { Data } from "frames" */
/** @import { Send } from "types" */

import { withText } from "draw/cells";
import { find, setData, setText } from "draw/dom";
import { ROLES } from "draw/points";
import { setProse } from "draw/prose";

const GRADES = [
  ["✗", "wrong"],
  ["✓", "right"],
  ["✓", "right"],
  ["?", "a guess"],
  ["", "not close"],
];

/** @param {number} value */
const short = (value) =>
  (Math.abs(value) < 1e7 ? String(Number(value.toPrecision(5))) : value.toExponential(2)).replace(
    "-",
    "−",
  );

/**
 * @param {Float32Array} array
 * @param {number} width
 * @param {number} row
 */
const rowOf = (array, width, row) => [...array.subarray(row * width, (row + 1) * width)];

/**
 * A row's targets; in one's own table, as buttons that change them.
 * @param {Data} data
 * @param {number} row
 * @param {Send} send
 */
function targetCell({ targets, labels, roles, outputNames, options, task }, row, send) {
  const [cell, values] = [document.createElement("td"), rowOf(targets, outputNames.length, row)];
  const isKnown = roles[row] !== ROLES.unknown;
  if (task === "multiclass") cell.append(outputNames[labels[row]]);
  else if (!options.includes("table"))
    cell.append(...values.map((it) => withText("span", short(it))));
  else {
    /** @type {(text: string, ariaLabel: string, output: number | null) => HTMLElement} */
    const button = (text, ariaLabel, output) => {
      const onclick = () => send({ type: "toggle", row, output });
      return withText("button", text, {
        ariaLabel,
        onclick,
        className: output === null ? "forget" : "",
      });
    };
    const name = `row ${row + 1}`;
    cell.append(
      ...values.map((value, output) =>
        button(isKnown ? short(value) : "?", `Change ${outputNames[output]} of ${name}`, output),
      ),
      Object.assign(button("?", `Leave ${name} for the network to guess`, null), {
        disabled: !isKnown,
      }),
    );
  }
  return cell;
}

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const table = find(element, "#answers", HTMLTableElement);
  const [body, glyph] = [table.tBodies[0], find(element, "template", HTMLTemplateElement)];
  const shape = [...find(element, ".shape").querySelectorAll("select")];

  /** @param {number[]} segments */
  function digitCell(segments) {
    const cell = document.createElement("td");
    cell.append(glyph.content.cloneNode(true));
    cell.querySelectorAll("path").forEach((path, at) => {
      path.classList.toggle("lit", segments[at] > 0.5);
    });
    return cell;
  }

  store.watch(["data"], ({ data }) => {
    element.hidden = !data.isTruthTable;
    element.parentElement?.classList.toggle("is-long", Boolean(data.table) || data.isPictures);
    if (!data.isTruthTable) return;
    const { rawNames, outputNames } = data;
    const hasWinner = data.task === "multiclass";
    // With several outputs there is no room side by side, so each goes under its target.
    const isStacked = outputNames.length > 1 && !hasWinner;
    const areTyped = data.options.includes("rows");
    const isJoined = isStacked || rawNames.length > 2;
    table.classList.toggle("stacked", isStacked);
    table.classList.toggle("typed", areTyped);
    table.style.setProperty("--outputs", String(outputNames.length));
    element.parentElement?.classList.toggle("is-long", isJoined || areTyped);
    const inputHeads = isJoined ? [data.isSegments ? "Input" : rawNames.join(" ")] : rawNames;
    const heads = [...inputHeads, "Target", "Output", ""].map((text) => {
      const head = document.createElement(text ? "th" : "td");
      setProse(head, text);
      return head;
    });
    if (isStacked) {
      heads[1].replaceChildren(...outputNames.map((name) => withText("span", name)));
      setProse(heads[2], "target, over output");
    }
    table.createTHead().replaceChildren();
    table
      .createTHead()
      .insertRow()
      .append(...heads);

    const focused = element.contains(document.activeElement) && document.activeElement?.ariaLabel;
    body.replaceChildren();
    data.roles.forEach((role, at) => {
      const [row, inputs] = [body.insertRow(), rowOf(data.raw, rawNames.length, at)];
      const output = withText("td", "", { className: hasWinner ? "contest" : "" });
      if (hasWinner) output.append(...outputNames.map((name) => withText("span", name)));
      if (isStacked) output.append(...outputNames.map(() => withText("span", "")));
      const texts = isJoined ? [inputs.map(short).join(areTyped ? ", " : " ")] : inputs.map(short);
      const first = data.isSegments ? [digitCell(inputs)] : texts.map((it) => withText("td", it));
      row.append(...first, targetCell(data, at, send), output, withText("td", ""));
      row.classList.toggle("held-out", role !== ROLES.train);
      row.dataset.inputs = inputs.join();
      row.addEventListener("click", ({ target }) => {
        if (target instanceof HTMLButtonElement || element.closest(".watching")) return;
        send({ type: "look", probe: row.classList.contains("followed") ? [] : inputs });
      });
    });
    [...body.querySelectorAll("button")].find((each) => each.ariaLabel === focused)?.focus();

    find(element, ".held-out-key").hidden = !data.roles.some((role) => role !== ROLES.train);
    find(element, ".shape").hidden = !data.options.includes("table");
    [shape[0].value, shape[1].value] = [String(rawNames.length), String(outputNames.length)];
  });

  store.watch(["data", "answers"], ({ data, answers: { outputs, grades, winners } }) => {
    grades?.forEach((grade, at) => {
      const row = body.rows[at];
      const [output, answer] = [...row.cells].slice(-2);
      const values = rowOf(outputs ?? new Float32Array(), data.outputNames.length, at);
      if (winners) {
        output.querySelectorAll("span").forEach((span, unit) => {
          span.classList.toggle("winner", unit === winners[at]);
          span.style.setProperty("--fraction", values[unit].toFixed(2));
        });
      } else {
        const digits = values.length > 1 ? 2 : 3;
        /** @param {number} value */
        const fixed = (value) => (Math.abs(value) < 10 ? value.toFixed(digits) : short(value));
        values.forEach((value, unit) => {
          setText(output.children[unit] ?? output, fixed(value).replaceAll("-", "−"));
        });
      }
      // An amount is never simply right, but it can be close.
      const [mark, word] = GRADES[data.task === "regression" && grade < 2 ? 4 : grade];
      setText(answer, mark);
      if (answer.ariaLabel !== word) answer.ariaLabel = word;
      setData(row, "grade", String(grade));
    });
  });

  store.watch(["data", "network"], ({ network: { probe } }) => {
    for (const row of body.rows)
      row.classList.toggle("followed", row.dataset.inputs === probe?.join());
  });
  find(element, ".shape").addEventListener("change", () => {
    const [inputs, outputs] = shape.map((select) => Number(select.value));
    send({ type: "shape-table", inputs, outputs });
  });
}
