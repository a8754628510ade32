/** @import { Send, Store } from "types" */

import { find } from "draw/dom";

/** A stroke leaves a point this often, in the surface's own units. */
const SPACING = 0.55;

/**
 * Adding and erasing points on the surface, by mouse or touch.
 * @param {HTMLElement} panel
 * @param {HTMLElement} stage
 * @param {Store} store
 * @param {Send} send
 * @param {(event: MouseEvent) => number[] | null} placeOf
 * @returns {{isDrawing: () => boolean, drawAt: (place: number[]) => void}}
 */
export function wirePen(panel, stage, store, send, placeOf) {
  const tools = find(panel, ".pens");
  const tool = () => find(tools, "input:checked", HTMLInputElement).value;
  const isDrawing = () => !tools.hidden && !tools.matches(":disabled") && tool() !== "follow";
  /** @type {number[] | null} */
  let last = null;

  /** @param {number[]} place */
  const drawAt = ([x, y], continues = false) =>
    send({ type: "draw", x, y, label: tool() === "erase" ? null : Number(tool()), continues });

  /** @param {PointerEvent} event */
  function mark(event) {
    const place = placeOf(event);
    if (!place || (last && Math.hypot(place[0] - last[0], place[1] - last[1]) < SPACING)) return;
    drawAt(place, last !== null);
    last = place;
  }

  stage.addEventListener("pointerdown", (event) => {
    if (!isDrawing() || event.button !== 0) return;
    stage.setPointerCapture(event.pointerId);
    last = null;
    mark(event);
  });
  stage.addEventListener("pointermove", (event) => {
    if (isDrawing() && stage.hasPointerCapture(event.pointerId)) mark(event);
  });
  find(tools, "button").addEventListener("click", () =>
    send({ type: "set", values: { points: "" } }),
  );

  const showTool = store.watch(["data", "connection"], ({ data }) => {
    tools.hidden = !data.options.includes("points");
    stage.classList.toggle("drawing", !tools.hidden && tool() !== "follow");
  });
  tools.addEventListener("change", showTool);
  return { isDrawing, drawAt };
}
