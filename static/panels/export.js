/** The Export dialog, and saving the files that the server makes. */

import { wireDialog } from "draw/dialog";
import { find } from "draw/dom";

/** Some browsers start a download only a while after the click. */
const URL_LIFE_MS = 60_000;

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const open = wireDialog(find(element, "dialog", HTMLDialogElement), store);
  find(element, "#export").addEventListener("click", open);
  const done = () =>
    document.querySelector("[data-format][aria-busy]")?.removeAttribute("aria-busy");

  // The Share dialog has one of these too.
  for (const button of document.querySelectorAll("[data-format]")) {
    button.addEventListener("click", () => {
      const withRows = button.closest("dialog")?.querySelector(".with-rows :checked") !== null;
      button.ariaBusy = "true";
      send({ type: "export", format: button.getAttribute("data-format"), with_rows: withRows });
    });
  }
  store.watch(["download"], ({ download: { name, bytes } }) => {
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), URL_LIFE_MS);
    done();
  });
  store.watch(["connection"], done);
  store.watch(["problems"], ({ problems }) => problems.length > 0 && done());
}
