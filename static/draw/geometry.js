/**
 * The diagram's shapes as paths. Where they lie is decided in `playground/views/geometry.py`.
 *
 * @import { Layout, Network } from "frames"
 *
 * @typedef {object} Unit
 * @property {number} column From 0 at the inputs.
 * @property {number} index
 * @property {number} x
 * @property {number} y
 * @property {number} half Half the side of its map.
 * @property {number} corner
 * @property {number} ring The widest that its ring may be.
 * @property {number} left Where its edges arrive.
 * @property {number} right Where its edges leave.
 * @property {number} portY The height of both.
 *
 * @typedef {{columns: Unit[][], isCurved: boolean}} Placed
 * @typedef {{from: Unit, to: Unit, weight: number, curved: boolean}} Edge
 */

const FIELDS = 8;

/**
 * A layout for another size is stretched to fit, until the right one comes.
 * @param {Layout} layout
 * @param {{width: number, height: number}} area
 * @returns {Placed}
 */
export function placeUnits({ width, height, sizes, units, isCurved }, area) {
  const [across, down] = [area.width / width, area.height / height];
  const scale = Math.min(across, down);
  let next = 0;
  const columns = sizes.map((size, column) =>
    Array.from({ length: size }, (_, index) => {
      const [x, y, half, corner, ring, left, right, portY] = units.subarray(FIELDS * next++);
      const slack = half * (across - scale);
      return {
        column,
        index,
        x: x * across,
        y: y * down,
        half: half * scale,
        corner: corner * scale,
        ring: ring * scale,
        left: left * across + slack,
        right: right * across - slack,
        portY: portY * down,
      };
    }),
  );
  return { columns, isCurved };
}

/**
 * @param {Network} network
 * @param {Placed} placed
 * @returns {Edge[]}
 */
export function placeEdges({ sizes, shown, edges, weights }, { columns, isCurved }) {
  const layers = shown.flatMap((count, layer) => Array(count).fill(layer));
  const numbers = edges ?? shown.flatMap((count) => [...Array(count).keys()]);
  return layers.map((layer, at) => ({
    from: columns[layer][Math.floor(numbers[at] / sizes[layer + 1])],
    to: columns[layer + 1][numbers[at] % sizes[layer + 1]],
    weight: weights[at],
    curved: isCurved,
  }));
}

/** @param {number} value */
const tidy = (value) => Math.round(value * 10) / 10;

/** @param {Omit<Edge, "weight">} edge */
export function edgePath({ from, to, curved }) {
  const [x0, y0, x1, y1] = [from.right, from.portY, to.left, to.portY].map(tidy);
  if (!curved) return `M${x0},${y0}L${x1},${y1}`;
  const middle = tidy((x0 + x1) / 2);
  return `M${x0},${y0}C${middle},${y0} ${middle},${y1} ${x1},${y1}`;
}

/**
 * A point on the line that `edgePath` draws.
 * @param {Omit<Edge, "weight">} edge
 * @param {number} t From 0 to 1.
 */
export function pointOnEdge({ from, to, curved }, t) {
  return {
    x: from.right + (to.left - from.right) * (curved ? t * (1.5 - 1.5 * t + t * t) : t),
    y: from.portY + (to.portY - from.portY) * (curved ? t * t * (3 - 2 * t) : t),
  };
}

/**
 * @param {Edge} edge
 * @param {{x: number, y: number}} point
 */
export function distanceToEdge(edge, { x, y }) {
  const { from, to } = edge;
  if (x < from.right || x > to.left) return Number.POSITIVE_INFINITY;
  const samples = Math.ceil(Math.hypot(to.left - from.right, to.portY - from.portY));
  let nearest = Number.POSITIVE_INFINITY;
  for (let sample = 0; sample <= samples; sample++) {
    const on = pointOnEdge(edge, sample / samples);
    nearest = Math.min(nearest, (on.x - x) ** 2 + (on.y - y) ** 2);
  }
  return Math.sqrt(nearest);
}

/**
 * A unit's outline, `margin` outside its map.
 * @param {Unit} unit
 * @param {number} margin
 */
export function unitPath(unit, margin) {
  const reach = unit.half + margin;
  const [l, t, r, b] = [unit.x - reach, unit.y - reach, unit.x + reach, unit.y + reach].map(tidy);
  if (unit.corner === 0) return `M${l},${t}H${r}V${b}H${l}Z`;
  const corner = 1.15 * (unit.corner + margin);
  const [l2, t2, r2, b2] = [l + corner, t + corner, r - corner, b - corner].map(tidy);
  return (
    `M${l2},${t}H${r2}Q${r},${t} ${r},${t2}V${b2}Q${r},${b} ${r2},${b}` +
    `H${l2}Q${l},${b} ${l},${b2}V${t2}Q${l},${t} ${l2},${t}Z`
  );
}
