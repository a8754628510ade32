/**
 * What makes the loss curve a timeline, along which the run is rewound.
 * @import { Send, Store } from "types"
 */

import { find, setText } from "draw/dom";

/**
 * @param {HTMLElement} element
 * @param {Store} store
 * @param {Send} send
 * @param {(event: PointerEvent) => number} epochAt
 */
export function wireTimeline(element, store, send, epochAt) {
  const [stage, note] = [find(element, ".stage"), find(element, "#timeline-note")];
  let now = { at: 0, last: 0 };

  /** @param {number} epoch */
  const rewind = (epoch) =>
    element.closest(".watching") || send({ type: "rewind", epoch: Math.round(epoch), drag: true });
  let pressedAt = 0;
  stage.addEventListener("pointerdown", (event) => {
    stage.setPointerCapture(event.pointerId);
    pressedAt = event.clientX;
    if (event.pointerType !== "touch") rewind(epochAt(event));
  });
  stage.addEventListener("pointermove", (event) => {
    // A finger that goes straight down is scrolling the page.
    const isMeant = event.pointerType !== "touch" || Math.abs(event.clientX - pressedAt) > 6;
    if (stage.hasPointerCapture(event.pointerId) && isMeant) rewind(epochAt(event));
  });
  stage.addEventListener("keydown", (event) => {
    const step = Math.max(1, now.last / 25);
    const to = {
      ArrowLeft: now.at - step,
      ArrowRight: now.at + step,
      Home: 0,
      End: now.last + 1,
    }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    rewind(to);
  });

  store.watch(["curve", "timeline"], ({ curve, timeline }) => {
    now = { last: curve.epoch, at: timeline.at ?? curve.epoch };
    Object.assign(stage, { ariaValueNow: String(now.at), ariaValueMax: String(now.last) });
    setText(note, timeline.note ?? "");
  });
}
