/** Outlines the controls that a step points at, and locks those that cannot be used just now. */

import { find, trackSize } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(_element, store) {
  /** @type {NodeListOf<HTMLElement>} */
  const all = document.querySelectorAll("[data-control], [data-point]");
  const controls = [...all].map((each) => ({
    each,
    name: String(each.dataset.control ?? each.dataset.point),
  }));

  // The page itself must stay where it is, so only the column of settings scrolls.
  const column = find(document, ".settings");
  function reveal() {
    const box = column
      .querySelector(".pointed:not(#more-data, #open-settings)")
      ?.getBoundingClientRect();
    const { top, bottom } = column.getBoundingClientRect();
    if (box && (box.top < top || box.bottom > bottom)) column.scrollBy(0, box.top - top - 12);
  }
  trackSize(column, reveal);

  let pointedAt = "";
  store.watch(["lesson"], ({ lesson: { id, step, place } }) => {
    const isDone = place?.done.includes(place.step) && step?.waitsFor.length;
    const names = isDone ? [] : (step?.pointsAt ?? []);
    const key = [id, place?.step, ...names].join();
    if (key === pointedAt) return;
    pointedAt = key;
    const pointed = controls.filter(({ name }) => names.includes(name)).map(({ each }) => each);
    for (const { each } of controls) each.classList.toggle("pointed", pointed.includes(each));
    // "More data" holds a second list of data, which need not be opened.
    const inSheet = pointed.filter((each) => each.closest("#sheet") && each.id !== "more-data");
    for (const each of inSheet) each.closest("details")?.setAttribute("open", "");
    document.querySelector("#open-settings")?.classList.toggle("pointed", inSheet.length > 0);
    reveal();
  });

  store.watch(["lesson", "compared"], ({ lesson, compared }) => {
    const locked = [...(lesson.locked ?? []), compared.key];
    for (const { each, name } of controls) each.inert = locked.includes(name);
  });
}
