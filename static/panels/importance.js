/** Which of a table's columns matter. */

import { fillRows } from "draw/cells";
import { find } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(element, store) {
  const body = find(element, "tbody", HTMLTableSectionElement);
  store.watch(["importance", "data"], ({ importance: { shares = [] }, data }) => {
    element.toggleAttribute("hidden", !data.table?.hasRows || shares.length < 2);
    fillRows(
      body,
      shares.map(([name, share]) => [name, `${Math.round(100 * share)}%`]),
      "td",
    );
    shares.forEach(([, share], at) => {
      body.rows[at].style.setProperty("--share", `${(100 * share) / (shares[0][1] || 1)}%`);
    });
  });
}
