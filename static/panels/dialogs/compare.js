/** The dialog that picks a setting and the values to compare. */

import { wireDialog } from "controls/dialog";
import { find } from "draw/dom";

const MOST_TICKED = 6;

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const dialog = /** @type {HTMLDialogElement} */ (element);
  const list = find(dialog, "select", HTMLSelectElement);
  const groups = [...dialog.querySelectorAll("fieldset")];
  const open = wireDialog(dialog, store);
  const group = () => find(dialog, `fieldset[name="${list.value}"]`);
  const boxes = () => [...group().querySelectorAll("input")].filter(({ type }) => type !== "text");
  /** @returns {HTMLInputElement | null} */
  const typed = () => group().querySelector("[type=text]");
  let [present, isAsked] = ["", false];

  /** It starts from the present comparison, or else from a spread of the values on offer. */
  function showValues() {
    for (const each of groups) each.hidden = each.name !== list.value;
    const [key, rest = ""] = present.split(":");
    const offers = boxes().map(({ value }) => value);
    const spread = offers.filter((_, at) => offers.length <= MOST_TICKED || at % 2 === 0);
    const values = key === list.value ? rest.split(",") : spread;
    for (const box of boxes()) box.checked = values.includes(box.value);
    const box = typed();
    if (box) box.value = values.filter((value) => !offers.includes(value)).join(", ");
  }
  list.addEventListener("change", showValues);
  for (const id of ["#compare", "#compare-again"]) {
    find(document, id).addEventListener("click", () => {
      if (present) list.value = present.split(":")[0];
      if (!list.value || list.selectedOptions[0].disabled) {
        list.selectedIndex = [...list.options].findIndex(({ disabled }) => !disabled);
      }
      showValues();
      open();
    });
  }
  find(dialog, "form").addEventListener("submit", (event) => {
    event.preventDefault();
    const ticked = boxes().filter(({ checked }) => checked);
    const values = [...ticked.map(({ value }) => value), typed()?.value ?? ""];
    send({ type: "compare", text: `${list.value}:${values.join()}` });
    isAsked = true;
  });

  store.watch(["setup", "data", "lesson"], ({ setup, data, lesson }) => {
    present = setup.values.compare;
    const fixed = [...setup.values.hide.split(","), ...(lesson.locked ?? [])];
    for (const option of list.options) {
      const name = String(option.dataset.name);
      const isOfData = name === "features" || document.querySelector(`[data-option="${name}"]`);
      option.disabled =
        fixed.includes(option.value) || Boolean(isOfData && !data.options.includes(name));
    }
  });
  store.watch(["settled"], ({ settled }) => {
    if (!(settled && isAsked)) return;
    isAsked = false;
    if (find(dialog, ".problem").textContent) return;
    dialog.close();
    find(document, ".comparison > header").scrollIntoView({ block: "nearest" });
  });
}
