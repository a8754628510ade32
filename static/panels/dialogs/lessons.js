/** The list of lessons. */

import { wireDialog } from "controls/dialog";
import { find } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(element, store) {
  const dialog = find(element, "dialog", HTMLDialogElement);
  find(element, "#lessons").addEventListener("click", wireDialog(dialog, store));
  for (const button of find(dialog, "ol").querySelectorAll("button")) {
    button.addEventListener("click", () => {
      dialog.close();
      store.update({ visit: { address: `lesson=${button.value}` } });
    });
  }
}
