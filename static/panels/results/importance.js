/** Which of a table's columns matter. */

import { fillRows } from "draw/cells";
import { find } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(element, store) {
  const body = find(element, "tbody", HTMLTableSectionElement);
  store.watch(["importance", "data"], ({ importance: { fractions = [] }, data }) => {
    element.toggleAttribute("hidden", !data.table?.hasRows || fractions.length < 2);
    fillRows(
      body,
      fractions.map(([name, fraction]) => [name, `${Math.round(100 * fraction)}%`]),
      "td",
    );
    fractions.forEach(([, fraction], at) => {
      body.rows[at].style.setProperty(
        "--fraction",
        `${(100 * fraction) / (fractions[0][1] || 1)}%`,
      );
    });
  });
}
