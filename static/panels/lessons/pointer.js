/** Outlines the controls that a step points at, and locks those that cannot be used just now. */

import { find, trackSize } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(element, store) {
  /** @type {NodeListOf<HTMLElement>} */
  const all = document.querySelectorAll("[data-control], [data-point]");
  const controls = [...all].map((each) => ({
    each,
    name: String(each.dataset.control ?? each.dataset.point),
  }));

  /** @type {HTMLElement[]} In the order that the step names them. */
  let pointed = [];

  // The page itself must stay where it is, so only the settings scroll.
  const scrollers = [find(document, ".settings"), find(document, "#sheet")];
  function reveal() {
    for (const scroller of scrollers) {
      const box = pointed.find((each) => scroller.contains(each))?.getBoundingClientRect();
      const { top, bottom, height } = scroller.getBoundingClientRect();
      if (box && (box.top < top || box.bottom > bottom))
        scroller.scrollBy(0, box.top - top - Math.max(0, height - box.height) / 2);
    }
  }
  for (const scroller of scrollers) trackSize(scroller, reveal);

  const [show, openSettings] = [find(element, "#lesson-show"), find(document, "#open-settings")];
  show.addEventListener("click", () => {
    if (pointed[0].closest("#sheet") && openSettings.offsetParent) return openSettings.click();
    const more = pointed[0].offsetParent
      ? null
      : pointed[0].closest("main > *")?.querySelector(".fill-screen");
    if (more instanceof HTMLElement) more.click();
    pointed[0].scrollIntoView({ block: "center" });
  });

  let pointedAt = "";
  store.watch(["lesson"], ({ lesson: { id, step, place } }) => {
    const isDone = place?.done.includes(place.step) && step?.waitsFor.length;
    const names = isDone ? [] : (step?.pointsAt ?? []);
    const key = [id, place?.step, ...names].join();
    if (key === pointedAt) return;
    pointedAt = key;
    // "More data" holds a second list of data, which need not be opened.
    const targets = controls.filter(({ each }) => each.id !== "more-data");
    pointed = names.flatMap((name) =>
      targets.filter((it) => it.name === name).map(({ each }) => each),
    );
    for (const { each } of controls) each.classList.toggle("pointed", pointed.includes(each));
    const inSheet = pointed.filter((each) => each.closest("#sheet"));
    for (const each of inSheet) each.closest("details")?.setAttribute("open", "");
    openSettings.classList.toggle("pointed", inSheet.length > 0);
    show.hidden = pointed.length === 0;
    reveal();
  });

  store.watch(["lesson", "compared"], ({ lesson, compared }) => {
    const locked = [...(lesson.locked ?? []), compared.key];
    for (const { each, name } of controls) each.inert = locked.includes(name);
  });
}
