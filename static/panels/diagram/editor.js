/** The small form that a click on a weight or a unit opens. */

import { find, setText } from "draw/dom";
import { placeNear } from "draw/tooltip";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const value = find(element, "#editor-value", HTMLInputElement);
  const stage = find(document, ".network .stage");
  const isOn = find(element, "#editor-on", HTMLInputElement);
  /** @type {import("draw/parts").Part | null} */
  let part = null;
  function close() {
    if (element.contains(document.activeElement)) stage.focus({ preventScroll: true });
    store.update({ picked: null });
  }

  store.watch(["picked"], ({ picked }) => {
    part = picked?.part ?? null;
    element.hidden = !picked;
    if (!picked) return;
    setText(find(element, ".name"), picked.part.name);
    value.value = picked.part.value.replace("−", "-");
    isOn.checked = picked.part.isOn === true;
    find(element, ".tick").hidden = picked.part.isOn === undefined;
    placeNear(element, picked.at);
    value.focus({ preventScroll: true });
    value.select();
  });

  element.addEventListener("submit", (event) => {
    event.preventDefault();
    send({ type: "write", ...part?.place, value: value.value });
    close();
  });
  isOn.addEventListener("change", () => send({ type: "switch", ...part?.place, on: isOn.checked }));
  find(element, ".link").addEventListener("click", () => {
    store.update({ picked: null, openLayer: { layer: part?.place?.layer ?? 0 } });
  });
  element.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  document.addEventListener("pointerdown", ({ target }) => {
    if (part && !(target instanceof Node && element.contains(target))) close();
  });
  addEventListener("popstate", close);
}
