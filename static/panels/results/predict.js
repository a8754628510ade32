/** Predicting with a network for one's own table: for a typed row, or for a second file. */

import { withText } from "draw/cells";
import { find, setText } from "draw/dom";

/** @param {NonNullable<import("frames").Data["table"]>["columns"][0]} column */
function fieldFor({ name, values, typical }) {
  const box = values
    ? document.createElement("select")
    : withText("input", "", { type: "text", placeholder: typical, autocomplete: "off" });
  if (values) box.append(new Option("unknown", ""), ...values.map((value) => new Option(value)));
  const field = withText("label", "", { className: "field" });
  field.append(withText("span", name, { className: "name", title: name }), box);
  return field;
}

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const [form, fields] = [find(element, "form"), find(element, ".fields")];
  const [details, answer] = [find(element, "details", HTMLDetailsElement), find(element, "output")];
  const chooser = find(element, "[type=file]", HTMLInputElement);
  let built = "";
  /** @type {boolean | undefined} */
  let hadRows;

  /** @param {Event} event */
  function ask(event) {
    event.preventDefault();
    /** @type {NodeListOf<HTMLInputElement | HTMLSelectElement>} */
    const boxes = fields.querySelectorAll("input, select");
    send({ type: "ask", cells: Array.from(boxes, (box) => box.value) });
  }
  form.addEventListener("change", ask);
  form.addEventListener("submit", ask);
  details.addEventListener(
    "toggle",
    () => details.open || !answer.textContent || send({ type: "ask", cells: [] }),
  );
  find(element, "#predict-file").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    send({ type: "upload", file: chooser.files?.[0], purpose: "predict" });
    chooser.value = "";
  });

  store.watch(["data"], ({ data: { table, isPictures, task } }) => {
    element.hidden = !table || (isPictures && task === "regression");
    setText(find(details, "summary"), `Predict for new ${isPictures ? "pictures" : "rows"}`);
    find(element, "#predict-row").hidden = isPictures;
    // Without its rows, predicting is all that a network can do.
    if (hadRows !== table?.hasRows) details.open = table?.hasRows === false;
    hadRows = table?.hasRows;
    if (!table || built === JSON.stringify(table.columns)) return;
    built = JSON.stringify(table.columns);
    fields.replaceChildren(...table.columns.map(fieldFor));
  });
  store.watch(["network"], ({ network }) => setText(answer, network.answer ?? ""));
}
