/** What has the screen: one panel that fills it, a phone's sheet of settings, or How it works. */

import { find } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(element) {
  const screen = find(element, ".screen");
  const buttons = [...screen.querySelectorAll(".fill-screen")];

  /** @param {Element | null} chosen The button of the panel that is to fill the screen. */
  function fill(chosen) {
    for (const button of buttons) {
      button.ariaPressed = String(button === chosen);
      button.closest("main > *")?.classList.toggle("filling", button === chosen);
    }
    document.documentElement.classList.toggle("filled", chosen !== null);
    // An iPhone or an embedded page may refuse, and the panel then fills the window.
    if (chosen && document.fullscreenEnabled) {
      document.documentElement.requestFullscreen().catch(() => {});
    } else if (document.fullscreenElement) document.exitFullscreen();
  }
  for (const button of buttons) {
    button.addEventListener("click", () => fill(button.ariaPressed === "true" ? null : button));
  }
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || fill(null));

  const [open, close] = [find(screen, "#open-settings"), find(screen, "#close-settings")];
  /** @param {boolean} isOpen */
  function showSheet(isOpen) {
    screen.classList.toggle("has-sheet", isOpen);
    open.ariaExpanded = String(isOpen);
    if (isOpen) scrollTo(0, 0);
    (isOpen ? close : open).focus({ preventScroll: true });
  }
  open.addEventListener("click", () => showSheet(true));
  close.addEventListener("click", () => showSheet(false));

  document.addEventListener("keydown", ({ key, target }) => {
    const isTaken = target instanceof Element && target.closest("dialog, form, [type=text]");
    if (key !== "Escape" || isTaken) return;
    if (screen.matches(".has-sheet")) showSheet(false);
    else fill(null);
  });

  // The address holds the run, so a link to a fragment cannot do these.
  const how = find(element, "#how");
  find(element, "#to-how").addEventListener("click", () => {
    how.focus({ preventScroll: true });
    how.scrollIntoView();
  });
  find(how, "#to-steps").addEventListener("click", () => {
    const tab = find(screen, '[role="tab"][value="steps"]');
    tab.click();
    tab.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
}
