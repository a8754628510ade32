/** Typing an input to follow through the network, and the answer that it gets. */

import { find, setText } from "draw/dom";

/** @param {number[]} values */
const asList = (values) => values.map((value) => Number(value.toPrecision(3))).join(", ");

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const box = find(element, "#probe", HTMLInputElement);
  const result = find(element, "#probe-result");
  const clear = () => send({ type: "look", probe: [] });

  let [shown, isOwn] = ["", false];
  box.addEventListener("change", () => send({ type: "ask", cells: [box.value] }));
  find(result, "button").addEventListener("click", clear);

  store.watch(["data"], ({ data }) => {
    isOwn = Boolean(data.table);
    box.parentElement?.toggleAttribute("hidden", isOwn || data.isPictures);
    if (!shown) box.value = "";
    box.placeholder = `Try an input: ${data.rawNames.join(", ")}`;
  });
  store.watch(["network"], ({ network: { probe, answer } }) => {
    const text = asList(probe ?? []);
    if (result.hidden !== !probe) result.hidden = !probe;
    if (probe)
      setText(find(result, "span"), `${isOwn ? "This row" : `Input ${text}`} gives ${answer}.`);
    if (text !== shown && document.activeElement !== box) box.value = text;
    shown = text;
  });
}
