/** Undo and Redo, as buttons and on the usual keys. */

import { find, isTyping } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const [undo, redo] = ["#undo", "#redo"].map((id) => find(element, id, HTMLButtonElement));
  undo.addEventListener("click", () => send({ type: "undo" }));
  redo.addEventListener("click", () => send({ type: "redo" }));

  let [isSettled, isOffline] = [true, false];
  store.watch(["connection"], ({ connection }) => {
    isOffline = connection !== "online";
  });
  store.watch(["timeline", "settled"], ({ timeline: { undoes, redoes }, settled }) => {
    isSettled = settled;
    const focused = document.activeElement;
    for (const [button, label] of /** @type {const} */ ([
      [undo, undoes],
      [redo, redoes],
    ])) {
      const verb = String(button.ariaLabel);
      const help = label ? `${verb} ${label}.` : `There is nothing to ${verb.toLowerCase()}.`;
      [button.dataset.help, button.ariaDescription, button.disabled] = [help, help, !label];
    }
    if (focused === undo && undo.disabled) redo.focus();
    if (focused === redo && redo.disabled) undo.focus();
  });

  document.addEventListener("keydown", (event) => {
    // On a keyboard with no Latin letters, the key's place is what counts.
    const key = (/^[a-z]$/i.test(event.key) ? event.key : event.code.slice(3)).toLowerCase();
    const isShortcut = (event.metaKey && key === "z") || (event.ctrlKey && /^[zy]$/.test(key));
    const isElsewhere = isTyping(event.target, element) || document.querySelector("dialog[open]");
    if (!isShortcut || event.altKey || isElsewhere) return;
    if (isOffline) store.update({ problems: ["Undo and Redo need the server. Try again later."] });
    if (element.closest(":disabled, .withheld")) return;
    event.preventDefault();
    const button = key === "y" || event.shiftKey ? redo : undo;
    // Until the last command is answered, the button may be out of date.
    if (!(button.disabled && isSettled)) send({ type: button.id });
  });
}
