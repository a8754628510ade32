/** The views under the diagram. The server knows which is open, and works for no other. */

import { setData } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  /** @type {HTMLButtonElement[]} */
  const tabs = [...element.querySelectorAll('[role="tab"]')].filter(
    (each) => each instanceof HTMLButtonElement,
  );
  let isAsked = false;
  tabs.forEach((tab, at) => {
    tab.addEventListener("click", () => {
      if (tab.value === "steps") send({ type: "pause" });
      send({ type: "look", tab: tab.value });
      isAsked = true;
    });
    tab.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) tabs.at((at + step) % tabs.length)?.focus();
    });
  });
  store.watch(["study"], ({ study }) => {
    if (element.dataset.tab === study.tab) return;
    setData(element, "tab", String(study.tab));
    for (const tab of tabs) tab.ariaSelected = String(tab.value === study.tab);
    /** @type {NodeListOf<HTMLElement>} */
    const views = element.querySelectorAll("[data-view]");
    for (const view of views) view.hidden = view.dataset.view !== study.tab;
    element.closest(".screen")?.classList.toggle("is-stepping", study.tab === "steps");
    // On a small screen the panel moves or grows, and has to stay in sight.
    if (isAsked) element.scrollIntoView({ block: study.tab === "steps" ? "end" : "nearest" });
    isAsked = false;
  });
}
