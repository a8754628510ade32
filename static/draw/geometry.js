/**
 * Where the diagram's units and edges lie, in pixels from its top left corner.
 *
 * @import { Network } from "types"
 *
 * @typedef {object} Unit
 * @property {number} layer
 * @property {number} index
 * @property {number} x
 * @property {number} y
 * @property {number} half Half the side of its map.
 * @property {number} ring The widest that its ring may be.
 * @property {number} left Where its edges arrive.
 * @property {number} right Where its edges leave.
 * @property {number} portY The height of both.
 *
 * @typedef {{from: Unit, to: Unit, weight: number, curved: boolean}} Edge
 */

/** More curves than this bunch up in the middle; straight lines are also drawn twice as fast. */
const MOST_CURVED_EDGES = 120;
export const MOST_NAMED_BELOW = 4;
/** @param {number} height */
const largestCell = (height) => Math.max(84, height / 4.5);
const SMALLEST_SINGLE_FILE_CELL = 17;

/**
 * @typedef {object} Margin Where the inputs' or the outputs' names go.
 * @property {number} files How many files of units have a name beside each; 0 if none has.
 * @property {number} name The width for each name.
 * @property {number} width What the names add to the diagram's usual margin.
 */
export const NO_MARGIN = { files: 0, name: 0, width: 0 };
const NAME_PITCH = 12.5;
const NAMED_UNIT = 16;
const NAME_WIDTH = { least: 44, most: 130, usual: 22 };

/**
 * Many names take several files, in up to a share of the width. Past that, units go unnamed.
 * @param {number[]} widths The names'.
 * @param {{width: number, height: number}} area
 * @param {number} share
 * @returns {Margin}
 */
export function marginFor(widths, area, share) {
  const longest = Math.max(...widths);
  if (widths.length <= MOST_NAMED_BELOW && longest < 60) return NO_MARGIN;
  const files = Math.ceil(widths.length / Math.max(1, Math.floor((area.height - 4) / NAME_PITCH)));
  const name = Math.min(longest, NAME_WIDTH.most, (share * area.width) / files - NAMED_UNIT);
  if (name < Math.min(longest, NAME_WIDTH.least)) return NO_MARGIN;
  const spare = widths.length < 12 ? 8 : NAME_WIDTH.usual;
  return { files, name, width: Math.max(0, files * (name + NAMED_UNIT) - NAMED_UNIT - spare) };
}

/**
 * The centre of each layer. Hidden sizes play no part, so nothing moves sideways during a drag.
 * @param {number} count
 * @param {number} width
 * @param {Margin[]} margins
 */
export function columnCentres(count, width, margins) {
  const usual = Math.min(Math.max(64, width / 15), Math.max(30, width / (count + 2)));
  const [left, right] = margins.map((each) =>
    Math.max(usual, each.width + 30 + 10 * Math.sign(each.width)),
  );
  return Array.from(
    { length: count },
    (_, at) => left + (at * (width - left - right)) / (count - 1),
  );
}

/**
 * A layer too tall for one file of legible units folds into as many as make them largest.
 * @param {number} size
 * @param {number} width
 * @param {number} height
 */
function fold(size, width, height) {
  /** @param {number} files */
  const cell = (files) =>
    Math.min(largestCell(height), width / files, height / Math.ceil(size / files));
  let files = 1;
  while (cell(files) < SMALLEST_SINGLE_FILE_CELL && cell(files + 1) > cell(files)) files += 1;
  return { files, cell: cell(files) };
}

/**
 * Units in files from top to bottom, each with its name towards the diagram's edge.
 * @param {number} size
 * @param {{layer: number, x: number, height: number, room: number}} column
 * @param {Margin} margin
 * @returns {Unit[]}
 */
function placeNamed(size, { layer, x, height, room }, { files, name }) {
  const rows = Math.ceil(size / files);
  const pitch = Math.min(largestCell(height), (height - 4) / rows);
  const cell = Math.min(pitch, room, files > 1 ? NAMED_UNIT : 56);
  const half = cell * 0.36;
  return Array.from({ length: size }, (_, index) => {
    const [file, row] = [Math.floor(index / rows), index % rows];
    const y = height / 2 + (row - (rows - 1) / 2) * pitch;
    return {
      layer,
      index,
      x: x + (layer ? file : file + 1 - files) * (name + NAMED_UNIT),
      y,
      half,
      ring: Math.min(6, cell * 0.11),
      left: x - half,
      right: x + half,
      portY: y + ((file + 0.5) / files - 0.5) * 2 * half,
    };
  });
}

/**
 * @param {number[]} sizes
 * @param {{width: number, height: number}} area
 * @param {Margin[]} margins
 * @returns {Unit[][]}
 */
export function placeUnits(sizes, { width, height }, margins) {
  const centres = columnCentres(sizes.length, width, margins);
  const room = Math.min(
    0.72 * (centres[1] - centres[0]),
    1.5 * Math.min(Math.max(64, width / 15), centres[0]),
  );
  return sizes.map((size, layer) => {
    const margin = layer === 0 ? margins[0] : layer === sizes.length - 1 && margins[1];
    if (margin && margin.files > 0) {
      return placeNamed(size, { layer, x: centres[layer], height, room }, margin);
    }
    // A few inputs or outputs leave room for a name under each.
    const isNamed = margin && size <= MOST_NAMED_BELOW;
    const { files, cell } = fold(size, room, height - 4 - (isNamed ? 16 * size : 0));
    const rows = Math.ceil(size / files);
    const pitch =
      files === 1
        ? Math.min(largestCell(height) * 1.1, (height - (isNamed ? 16 : 4)) / rows)
        : cell;
    const half = cell * (cell > 40 ? 0.33 : 0.36);
    const reach = ((files - 1) * cell) / 2;
    return Array.from({ length: size }, (_, index) => {
      const [row, file] = [Math.floor(index / files), index % files];
      const y = height / 2 + (row - (rows - 1) / 2) * pitch;
      return {
        layer,
        index,
        x: centres[layer] - reach + file * cell,
        y,
        half,
        ring: Math.min(6, cell * 0.11),
        left: centres[layer] - reach - half,
        right: centres[layer] + reach + half,
        portY: y + ((file + 0.5) / files - 0.5) * 2 * half,
      };
    });
  });
}

/**
 * @param {Network} network
 * @param {Unit[][]} units
 * @returns {Edge[]}
 */
export function placeEdges({ sizes, shown, edges, weights }, units) {
  const curved = weights.length <= MOST_CURVED_EDGES;
  const layers = shown.flatMap((count, layer) => Array(count).fill(layer));
  const numbers = edges ?? shown.flatMap((count) => [...Array(count).keys()]);
  return layers.map((layer, at) => ({
    from: units[layer][Math.floor(numbers[at] / sizes[layer + 1])],
    to: units[layer + 1][numbers[at] % sizes[layer + 1]],
    weight: weights[at],
    curved,
  }));
}

/** @param {number} value */
const tidy = (value) => Math.round(value * 10) / 10;

/** @param {Edge} edge */
export function edgePath({ from, to, curved }) {
  const [x0, y0, x1, y1] = [from.right, from.portY, to.left, to.portY].map(tidy);
  if (!curved) return `M${x0},${y0}L${x1},${y1}`;
  const middle = tidy((x0 + x1) / 2);
  return `M${x0},${y0}C${middle},${y0} ${middle},${y1} ${x1},${y1}`;
}

/**
 * How far a point is from the line that `edgePath` draws.
 * @param {Edge} edge
 * @param {{x: number, y: number}} point
 */
export function distanceToEdge({ from, to, curved }, { x, y }) {
  if (x < from.right || x > to.left) return Number.POSITIVE_INFINITY;
  const [across, down] = [to.left - from.right, to.portY - from.portY];
  const samples = Math.ceil(Math.hypot(across, down));
  let nearest = Number.POSITIVE_INFINITY;
  for (let sample = 0; sample <= samples; sample++) {
    const t = sample / samples;
    const dx = from.right + across * (curved ? t * (1.5 - 1.5 * t + t * t) : t) - x;
    const dy = from.portY + down * (curved ? t * t * (3 - 2 * t) : t) - y;
    nearest = Math.min(nearest, dx * dx + dy * dy);
  }
  return Math.sqrt(nearest);
}

/** @param {Unit} unit */
export function cornerOf({ half }) {
  return half < 6 ? 0 : half / 4;
}

/**
 * A unit's outline, `margin` outside its map.
 * @param {Unit} unit
 * @param {number} margin
 */
export function unitPath(unit, margin) {
  const reach = unit.half + margin;
  const [l, t, r, b] = [unit.x - reach, unit.y - reach, unit.x + reach, unit.y + reach].map(tidy);
  if (cornerOf(unit) === 0) return `M${l},${t}H${r}V${b}H${l}Z`;
  const corner = 1.15 * (cornerOf(unit) + margin);
  const [l2, t2, r2, b2] = [l + corner, t + corner, r - corner, b - corner].map(tidy);
  return (
    `M${l2},${t}H${r2}Q${r},${t} ${r},${t2}V${b2}Q${r},${b} ${r2},${b}` +
    `H${l2}Q${l},${b} ${l},${b2}V${t2}Q${l},${t} ${l2},${t}Z`
  );
}
