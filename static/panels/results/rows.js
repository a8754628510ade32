/** The box in which people type rows of their own numbers. */

import { find } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const box = find(element, "textarea", HTMLTextAreaElement);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    send({ type: "type-rows", text: box.value });
  });
  let shown = "";
  store.watch(["setup", "data"], ({ setup: { values }, data }) => {
    element.hidden = !data.options.includes("rows");
    // What is being typed stays, until the rows themselves change.
    if (shown === values.rows) return;
    shown = values.rows;
    box.value = shown.replaceAll(";", "\n").replaceAll(":", " : ").replaceAll(",", ", ");
  });
}
