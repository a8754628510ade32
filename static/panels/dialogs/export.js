/** The Export dialog, and saving the files that the server makes. */

import { wireDialog } from "controls/dialog";
import { find } from "draw/dom";

/** Some browsers start a download only a while after the click. */
const URL_LIFE_MS = 60_000;

const MOST_PIXELS = 2600;

/**
 * The browser draws it, because it has fonts for its owner's language and a server may not.
 * @param {BlobPart} svg
 * @returns {Promise<Blob>}
 */
async function asPng(svg) {
  const src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  const image = Object.assign(new Image(), { src });
  await image.decode();
  const zoom = Math.min(2, MOST_PIXELS / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(zoom * image.width, zoom * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(src);
  return canvas.convertToBlob();
}

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const open = wireDialog(find(element, "dialog", HTMLDialogElement), store);
  find(element, "#export").addEventListener("click", () => {
    find(element, ".with-rows input", HTMLInputElement).checked = false;
    open();
  });
  const done = () =>
    document.querySelector("[data-format][aria-busy]")?.removeAttribute("aria-busy");

  let wantsPng = false;
  // The Share dialog has one of these too.
  for (const button of document.querySelectorAll("[data-format]")) {
    button.addEventListener("click", () => {
      const dialog = button.closest("dialog") ?? element;
      /** @type {NodeListOf<HTMLInputElement>} */
      const boxes = dialog.querySelectorAll("#share-title, #share-note");
      const withRows = dialog.querySelector(".with-rows :checked") !== null;
      const caption = { title: boxes[0]?.value, note: boxes[1]?.value };
      const format = button.getAttribute("data-format");
      [button.ariaBusy, wantsPng] = ["true", format === "png"];
      send({
        type: "export",
        format: wantsPng ? "svg" : format,
        with_rows: withRows,
        ...caption,
      });
    });
  }
  store.watch(["download"], async ({ download: { name, bytes } }) => {
    const isPng = wantsPng && name.endsWith(".svg");
    const file = isPng
      ? await asPng(bytes)
      : new Blob([bytes], { type: "application/octet-stream" });
    const [href, download] = [
      URL.createObjectURL(file),
      isPng ? name.replace(/svg$/, "png") : name,
    ];
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), URL_LIFE_MS);
    done();
  });
  store.watch(["problems"], ({ problems }) => problems.length > 0 && done());
}
