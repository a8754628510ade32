/** A square to draw on, with a mouse, a finger or a pen. */

import { trackSize } from "draw/dom";
import { contextOf } from "draw/pixels";

/** A stroke's points are kept in thousandths of the pad's side. */
const SIDE = 1000;
const LEAST_STEP = 6;
const LINE_WIDTH = 45;
/** The server takes no more than these. */
const [MOST_STROKES, MOST_POINTS] = [60, 1000];

/**
 * @param {HTMLCanvasElement} canvas
 * @param {() => boolean} isEnabled
 * @param {(isDown: boolean) => void} onChange
 */
export function createPad(canvas, isEnabled, onChange) {
  /** @type {number[][][]} */
  let strokes = [];
  /** @type {number | null} A second finger must not join in. */
  let pointer = null;

  function paint() {
    const size = Math.max(1, Math.round(area.width * devicePixelRatio));
    const context = contextOf(canvas, size, size);
    context.setTransform(size / SIDE, 0, 0, size / SIDE, 0, 0);
    context.clearRect(0, 0, SIDE, SIDE);
    const strokeStyle = getComputedStyle(canvas).color;
    Object.assign(context, { strokeStyle, lineWidth: LINE_WIDTH, lineCap: "round" });
    context.lineJoin = "round";
    context.stroke(new Path2D(strokes.map((points) => `M${points.join("L")}h0.1`).join("")));
  }
  const area = trackSize(canvas, paint);

  /** @param {PointerEvent} event */
  function extend({ clientX, clientY }) {
    const { left, top, width } = canvas.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top].map((at) =>
      Math.round(SIDE * Math.max(0, Math.min(1, at / width))),
    );
    const points = strokes[strokes.length - 1];
    const [lastX, lastY] = points.at(-1) ?? [-SIDE, -SIDE];
    if (Math.hypot(x - lastX, y - lastY) < LEAST_STEP) return;
    if (points.length === MOST_POINTS)
      points.splice(0, Infinity, ...points.filter((_, at) => at % 2));
    points.push([x, y]);
    paint();
    onChange(true);
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (!isEnabled() || event.button || pointer !== null || strokes.length >= MOST_STROKES) return;
    pointer = event.pointerId;
    canvas.setPointerCapture(pointer);
    strokes.push([]);
    extend(event);
  });
  // A browser holds `pointermove` back until its next frame. Some have an event that comes at once.
  for (const type of /** @type {const} */ (["pointerrawupdate", "pointermove"])) {
    canvas.addEventListener(type, (event) => {
      if (event instanceof PointerEvent && event.pointerId === pointer) extend(event);
    });
  }
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    canvas.addEventListener(type, (event) => {
      if (event.pointerId !== pointer) return;
      pointer = null;
      onChange(false);
    });
  }

  return {
    paint,
    strokes: () => structuredClone(strokes),
    isEmpty: () => strokes.length === 0,
    clear() {
      [strokes, pointer] = [[], null];
      paint();
    },
  };
}
