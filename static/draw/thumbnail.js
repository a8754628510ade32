/** A network's surface in small, for a comparison or a table of marks. */

/** @import { Surface } from "frames" */
/** @import { Theme } from "draw/colour" */

import { contextOf, paintShades } from "draw/pixels";

const SIDE = 256;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Surface} shown
 * @param {number[]} outputRange
 * @param {Theme} theme
 */
export function paintThumbnail(
  canvas,
  { surface, surfaceSide, winners, line },
  [low, high],
  theme,
) {
  canvas.toggleAttribute("hidden", !(surface || line));
  if (surface && surfaceSide) paintShades(canvas, surface, surfaceSide, theme, winners);
  if (!line) return;
  const context = contextOf(canvas, SIDE, SIDE);
  context.clearRect(0, 0, SIDE, SIDE);
  context.beginPath();
  line.forEach((output, at) => {
    const height = 0.1 + (0.8 * (output - low)) / (high - low);
    context.lineTo((SIDE * (at + 0.5)) / line.length, SIDE * (1 - height));
  });
  Object.assign(context, { strokeStyle: theme.ink, lineWidth: 5 }).stroke();
}

/**
 * @param {HTMLCanvasElement} canvas It lies over a surface.
 * @param {number[]} points Across and down, out of 255, and the class, for each.
 * @param {Theme} theme
 */
export function paintPoints(canvas, points, theme) {
  const context = contextOf(canvas, SIDE, SIDE);
  context.clearRect(0, 0, SIDE, SIDE);
  Object.assign(context, { strokeStyle: theme.paper, lineWidth: 1.2 });
  for (let at = 0; at < points.length; at += 3) {
    context.fillStyle = theme.ofClass(points[at + 2]);
    context.beginPath();
    context.arc(points[at], points[at + 1], points.length > 100 ? 3.6 : 11, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
}
