/** What to aim for and what to do next: the goal, a diagnosis's remedy, and an invitation after XOR. */

import { find, setText } from "draw/dom";
import { setProse } from "draw/prose";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  store.watch(["data"], ({ data }) => setProse(find(element, "#goal"), data.goal));

  const [remedy, invitation] = [find(element, "#remedy"), find(element, "#invitation")];
  const [shrink, spiral] = invitation.querySelectorAll("button");
  for (const [button, command] of /** @type {const} */ ([
    [remedy, { type: "remedy" }],
    [shrink, { type: "resize", layer: 0, size: 1 }],
    [spiral, { type: "set", values: { data: "spiral" } }],
  ])) {
    button.addEventListener("click", () => {
      send(command);
      find(element, "#play").focus({ preventScroll: true }); // This button is about to go.
    });
  }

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

  // A lesson, a note or hidden controls mean that someone else is leading the way.
  store.watch(
    ["progress", "setup", "caption", "lesson", "tab"],
    ({ progress, setup, caption, lesson, tab }) => {
      const { data, hide, hidden, hints } = setup.values;
      const isLed =
        hide || hints === "off" || caption.title || caption.note || lesson.id || tab.watching;
      const isDue = progress.state === "learned" && data === "xor" && hidden !== "" && !isLed;
      invitation.toggleAttribute("hidden", !isDue);
    },
  );
}
