/** The title and note that came with a link. */

import { find, setText } from "draw/dom";
import { setProse } from "draw/prose";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const name = find(document, "h1").textContent;
  store.watch(["caption"], ({ caption: { title, note } }) => {
    element.hidden = !(title || note);
    element.parentElement?.classList.toggle("has-caption", !element.hidden);
    setText(find(element, "strong"), title);
    setProse(find(element, "p"), note);
    document.title = title ? `${title} · ${name}` : `${name}`;
  });
  find(element, "button").addEventListener("click", () => send({ type: "dismiss" }));
}
