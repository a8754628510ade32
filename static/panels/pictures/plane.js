/** The plane of a layer of two units: where each picture falls, and what any place decodes to. */

import { fillKey } from "draw/cells";
import { ARROWS, find, trackSize } from "draw/dom";
import { contextOf, paintGreys } from "draw/pixels";

const KEY_STEP = 0.04;

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const canvas = find(element, "#plane", HTMLCanvasElement);
  const decoded = find(element, "#decoded", HTMLCanvasElement);
  let [place, canSteer] = [[0.5, 0.5], false];

  /** @param {number[]} to Across and up. */
  function move(to) {
    place = to.map((each) => Math.max(0, Math.min(1, each)));
    if (canSteer) send({ type: "look", place, drag: true });
  }
  for (const type of /** @type {const} */ (["pointerdown", "pointermove"])) {
    canvas.addEventListener(type, ({ offsetX, offsetY }) =>
      move([offsetX / area.width, 1 - offsetY / area.height]),
    );
  }
  canvas.addEventListener("keydown", (event) => {
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    move([place[0] + KEY_STEP * step[0], place[1] - KEY_STEP * step[1]]);
  });

  store.watch(["tab"], ({ tab }) => {
    canSteer = !tab.watching;
  });
  store.watch(["pictures", "theme"], ({ pictures: { classes = [] }, theme }) => {
    fillKey(find(element, ".key"), classes, theme);
  });
  const redraw = store.watch(["plane", "pictures", "theme"], ({ plane, pictures, theme }) => {
    const { points, labels, at } = plane;
    element.hidden = !at;
    if (!(at && points && labels && pictures.side && area.width)) return;
    paintGreys(decoded, plane.decoded, pictures.side);
    const size = Math.round(area.width * devicePixelRatio);
    const context = contextOf(canvas, size, size);
    context.clearRect(0, 0, size, size);
    /** @type {(across: number, up: number, radius: number) => void} */
    const circle = (across, up, radius) => {
      context.beginPath();
      context.arc(across * size, (1 - up) * size, radius * devicePixelRatio, 0, 2 * Math.PI);
    };
    labels.forEach((label, row) => {
      circle(points[2 * row], points[2 * row + 1], 2.5);
      context.fillStyle = theme.ofClass(label);
      context.fill();
    });
    circle(at[0], at[1], 7);
    Object.assign(context, { strokeStyle: theme.ink, lineWidth: 2 * devicePixelRatio });
    context.stroke();
  });
  const area = trackSize(canvas, redraw);
}
