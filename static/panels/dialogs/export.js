/** The Export dialog, and saving the files that the server makes. */

import { wireDialog } from "controls/dialog";
import { find } from "draw/dom";

/** Some browsers start a download only a while after the click. */
const URL_LIFE_MS = 60_000;

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const open = wireDialog(find(element, "dialog", HTMLDialogElement), store);
  find(element, "#export").addEventListener("click", () => {
    find(element, ".with-rows input", HTMLInputElement).checked = false;
    open();
  });
  const done = () =>
    document.querySelector("[data-format][aria-busy]")?.removeAttribute("aria-busy");

  // The Share dialog has one of these too.
  for (const button of document.querySelectorAll("[data-format]")) {
    button.addEventListener("click", () => {
      const dialog = button.closest("dialog") ?? element;
      /** @type {NodeListOf<HTMLInputElement>} */
      const boxes = dialog.querySelectorAll("#share-title, #share-note");
      const withRows = dialog.querySelector(".with-rows :checked") !== null;
      const caption = { title: boxes[0]?.value, note: boxes[1]?.value };
      button.ariaBusy = "true";
      send({
        type: "export",
        format: button.getAttribute("data-format"),
        with_rows: withRows,
        ...caption,
      });
    });
  }
  store.watch(["download"], ({ download: { name, bytes } }) => {
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), URL_LIFE_MS);
    done();
  });
  store.watch(["problems"], ({ problems }) => problems.length > 0 && done());
}
