/** The list of lessons, with a tick beside each that this browser has completed. */

import { wireDialog } from "controls/dialog";
import { find } from "draw/dom";
import { readLasting } from "sources/storage";

/** @type {import("types").Mount} */
export function mount(element, store) {
  const dialog = find(element, "dialog", HTMLDialogElement);
  const open = wireDialog(dialog, store);
  const buttons = [...dialog.querySelectorAll("button")].filter(({ value }) => value);
  find(element, "#lessons").addEventListener("click", () => {
    const isDone = buttons.map(({ value }) => Boolean(readLasting(`lesson ${value}`)?.wasDone));
    buttons.forEach((button, at) => {
      button.classList.toggle("done", isDone[at]);
      button.ariaDescription = isDone[at] ? "Completed" : null;
      button.classList.toggle("primary", at === Math.max(0, isDone.indexOf(false)));
    });
    open();
  });
  for (const button of buttons) {
    button.addEventListener("click", () => {
      dialog.close();
      store.update({ visit: { address: `lesson=${button.value}` } });
    });
  }
  for (const id of ["#open-writer", "#open-marks"]) {
    find(dialog, id).addEventListener("click", () => dialog.close(), { capture: true });
  }
}
