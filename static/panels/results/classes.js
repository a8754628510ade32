/** Each class's recall and precision, for one's own table. */

import { fillRows } from "draw/cells";
import { find } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(element, store) {
  const body = find(element, "tbody", HTMLTableSectionElement);
  store.watch(["answers"], ({ answers: { byClass = [] } }) => {
    element.toggleAttribute("hidden", byClass.length === 0);
    fillRows(body, byClass, "td");
  });
}
