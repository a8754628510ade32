/**
 * The diagram's units, for a network that takes pictures.
 *
 * @import { State } from "types"
 * @import { Unit } from "draw/geometry"
 */

import { isOff } from "draw/diagram";
import { blankContext, paintGreys, paintShades } from "draw/pixels";

/** A unit that is dark for the picture on the pad is veiled by this much. */
const VEIL = 0.88;

const [weights, favourites, end] = [0, 1, 2].map(() => document.createElement("canvas"));
/** @type {unknown[]} */
let paintedFor = [];

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} area
 * @param {Pick<State, "tiles" | "layout" | "network" | "theme">} state
 * @param {Unit[][]} columns
 */
export function paintTiles(canvas, { width, height }, { tiles, layout, network, theme }, columns) {
  const needs = [
    columns,
    tiles,
    theme,
    network.shades,
    network.off.join(),
    network.biases.reduce((sum, bias) => sum + theme.stepOf(bias), 0),
  ];
  const { input, pictures, chosen } = tiles;
  if (needs.every((need, at) => need === paintedFor[at])) return;
  if (!(input && pictures && chosen && tiles.weights)) return;
  const [pixels, side] = [input.length, Math.sqrt(input.length)];
  const weighted = tiles.weights.length / pixels;
  if (tiles !== paintedFor[1] || theme !== paintedFor[2]) {
    if (weighted > 0) paintShades(weights, tiles.weights, side, theme);
    paintGreys(favourites, pictures, side);
  }
  paintedFor = needs;

  const context = blankContext(canvas, width, height);
  /** @type {(source: HTMLCanvasElement, at: number, x: number, y: number, size: number) => void} */
  const place = (source, at, x, y, size) => {
    context.imageSmoothingEnabled = size * devicePixelRatio < 2 * side;
    context.drawImage(source, 0, at * side, side, side, x, y, size, size);
  };

  for (const column of layout.pictureColumns) {
    const [first, last] = [columns[column][0], columns[column][pixels - 1]];
    const followed = network.ends?.subarray(column && pixels, column ? undefined : pixels);
    paintGreys(end, followed?.length ? followed : column ? tiles.output : input, side);
    place(end, 0, first.x - first.half, first.y - first.half, last.x - first.x + 2 * first.half);
  }
  const units = columns.filter((_, column) => !layout.pictureColumns.includes(column)).flat();
  units.forEach((unit, at) => {
    const [x, y, size] = [unit.x - unit.half, unit.y - unit.half, 2 * unit.half];
    const step = isOff(network, unit) ? 0 : theme.stepOf(network.biases[at]);
    const ring = unit.ring * theme.ringWidths[Math.abs(step)];
    context.fillStyle = theme.ofStep(step);
    context.fillRect(x - ring, y - ring, size + 2 * ring, size + 2 * ring);
    context.fillStyle = theme.paper;
    if (at < weighted) place(weights, at, x, y, size);
    else place(favourites, chosen[at - weighted], x, y, size);
    const shade = network.shades?.[pixels + at] ?? 127;
    context.globalAlpha = isOff(network, unit) ? 1 : VEIL * (1 - Math.sqrt(Math.abs(shade) / 127));
    context.fillRect(x, y, size, size);
    context.globalAlpha = 1;
  });
}
