/** The title and note that came with a link. */

import { find, setText } from "draw/dom";
import { setMarkdown } from "draw/prose";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const name = find(document, "h1").textContent;
  store.watch(["caption", "lesson"], ({ caption: { title, note, prose }, lesson }) => {
    element.hidden = !(title || note);
    element.parentElement?.classList.toggle("has-caption", Boolean(title || note || lesson.id));
    setText(find(element, "strong"), title);
    setMarkdown(find(element, ".prose"), prose);
    document.title = [lesson.title || title, name].filter(Boolean).join(" · ");
  });
  find(element, "button").addEventListener("click", () => send({ type: "dismiss" }));
}
