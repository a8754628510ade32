/** Help for a control or a term: on a lingering pointer or finger, on keyboard focus, or on a tap. */

import { setProse, termsIn } from "draw/prose";
import { createTooltip } from "draw/tooltip";

const DELAY_MS = 600;

/**
 * A list's present value, such as Tanh, cannot be tapped itself, so its meaning is added.
 * @param {HTMLElement} control
 */
function helpFor(control) {
  const value = control.querySelector("select")?.selectedOptions[0]?.text ?? "";
  const meaning = termsIn(value).find(({ word }) => word === value)?.help;
  return [control.dataset.help, meaning].filter(Boolean).join("\n\n");
}

/** @type {import("types").Mount} */
export function mount(element) {
  for (const each of element.querySelectorAll("[data-prose]")) setProse(each, each.textContent);
  const tooltip = createTooltip();
  let timer = 0;

  function hide() {
    clearTimeout(timer);
    tooltip.hide();
  }

  /**
   * @param {Event} event
   * @param {number} delay
   */
  function offer({ target }, delay) {
    hide();
    const control = target instanceof Element && target.closest("[data-help]");
    if (!(control instanceof HTMLElement)) return;
    timer = setTimeout(() => {
      const { left, bottom, height } = control.getBoundingClientRect();
      const at = { pageX: left + scrollX - 14, pageY: bottom + scrollY - 8 };
      if (control.isConnected) tooltip.show({ ...at, height }, helpFor(control));
    }, delay);
  }

  element.addEventListener("pointerover", (event) => {
    if (event.pointerType === "mouse" && event.buttons === 0) offer(event, DELAY_MS);
  });
  element.addEventListener("pointerdown", (event) => {
    const isHeld = event.pointerType !== "mouse" && !(event.target instanceof HTMLInputElement);
    if (isHeld) offer(event, DELAY_MS);
    else hide();
  });
  // A disabled fieldset swallows clicks, but not this.
  element.addEventListener("pointerup", (event) => {
    if (event.target instanceof Element && event.target.closest(".term")) offer(event, 0);
    else if (event.pointerType !== "mouse") clearTimeout(timer);
  });
  // A finger leaves as it lifts, which must not take the help away.
  element.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hide());
  element.addEventListener("keyup", (event) => event.key === "Tab" && offer(event, DELAY_MS));
  for (const type of ["pointercancel", "keydown"]) element.addEventListener(type, hide);
  addEventListener("scroll", hide, { capture: true });
}
