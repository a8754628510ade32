/** A diagnosis's remedy and the control that it blames; and the list of lessons. */

import { find, setText } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const remedy = find(element, "#remedy");
  remedy.addEventListener("click", () => {
    send({ type: "remedy" });
    find(element, "#play").focus(); // This button is about to go.
  });
  let blamed = "";
  store.watch(["progress"], ({ progress: { hint } }) => {
    remedy.toggleAttribute("hidden", !hint?.remedy);
    setText(remedy, hint?.remedy ?? "");
    if (blamed === (hint?.control ?? "")) return;
    blamed = hint?.control ?? "";
    for (const field of element.querySelectorAll(".field[data-control]")) {
      const isBlamed = field.getAttribute("data-control") === blamed;
      field.classList.toggle("evidence", isBlamed);
      if (isBlamed) field.closest("details")?.setAttribute("open", "");
    }
  });

  const lessons = find(element, "#lessons", HTMLSelectElement);
  lessons.addEventListener("change", () => {
    location.hash = `lesson=${lessons.value}`;
    lessons.selectedIndex = 0;
  });
}
