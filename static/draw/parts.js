/**
 * The diagram's parts by name: the unit or line under a point, or at a keyboard's cursor.
 *
 * @import { Data, Network } from "frames"
 * @import { Edge, Placed, Unit } from "draw/geometry"
 *
 * @typedef {object} Part
 * @property {string} name
 * @property {string} value
 * @property {string} path Its outline.
 * @property {{layer: number, unit: number, source?: number}} [place] As commands name it.
 * @property {Unit} [unit]
 * @property {boolean} [isOn] For a hidden unit.
 *
 * @typedef {Placed & {network: Network, data: Data}} Diagram
 * @typedef {{column: number, index: number, line: number}} Cursor A unit or, from 0, a line in.
 */

import { isOff } from "draw/diagram";
import { distanceToEdge, edgePath, placeEdges, unitPath } from "draw/geometry";

const REACH = 7;

/** @param {number} value */
const exact = (value) => value.toPrecision(6).replace("-", "−");

/** @type {(diagram: Diagram, unit: Unit) => string} */
function nameOf({ columns, data: { inputNames, outputNames } }, { column, index }) {
  if (column === 0) return `input ${inputNames[index]}`;
  if (column < columns.length - 1) return `layer ${column} unit ${index + 1}`;
  return outputNames.length > 1 ? `output ${outputNames[index]}` : "the output";
}

/** @type {(diagram: Diagram, unit: Unit) => Part} */
function unitPart(diagram, unit) {
  const { network, columns, data } = diagram;
  const path = unitPath(unit, unit.ring + 1);
  if (unit.column === 0)
    return { name: `Input ${data.inputNames[unit.index]}`, value: "", path, unit };
  const place = { layer: unit.column - 1, unit: unit.index };
  const at = network.sizes.slice(1, unit.column).reduce((sum, size) => sum + size, unit.index);
  const isOn = unit.column < columns.length - 1 ? !isOff(network, unit) : undefined;
  const name = `Bias of ${nameOf(diagram, unit)}`;
  return { name, value: exact(network.biases[at]), path, place, unit, isOn };
}

/** @type {(diagram: Diagram, edge: Edge) => Part} */
function edgePart(diagram, edge) {
  return {
    name: `Weight from ${nameOf(diagram, edge.from)} to ${nameOf(diagram, edge.to)}`,
    value: exact(edge.weight),
    path: edgePath(edge),
    place: { layer: edge.from.column, unit: edge.to.index, source: edge.from.index },
  };
}

/** @type {(diagram: Diagram, point: {x: number, y: number}) => Part | null} */
export function partAt(diagram, point) {
  /** @param {Unit} unit */
  const covers = ({ x, y, half, ring }) =>
    Math.max(Math.abs(point.x - x), Math.abs(point.y - y)) <= half + ring;
  const unit = diagram.columns.flat().find(covers);
  if (unit) return unitPart(diagram, unit);
  const edges = placeEdges(diagram.network, diagram);
  const distances = edges.map((edge) => distanceToEdge(edge, point));
  const nearest = Math.min(...distances);
  return nearest > REACH ? null : edgePart(diagram, edges[distances.indexOf(nearest)]);
}

/**
 * Brings the cursor within the diagram, which may have changed under it.
 * @type {(diagram: Diagram, cursor: Cursor) => {part: Part, unit: Unit}}
 */
export function partUnder(diagram, cursor) {
  /** @type {(value: number, least: number, count: number) => number} */
  const within = (value, least, count) => Math.max(least, Math.min(count - 1, value));
  cursor.column = within(cursor.column, 0, diagram.columns.length);
  cursor.index = within(cursor.index, 0, diagram.columns[cursor.column].length);
  const unit = diagram.columns[cursor.column][cursor.index];
  const lines = placeEdges(diagram.network, diagram)
    .filter(({ to }) => to === unit)
    .sort((a, b) => a.from.index - b.from.index);
  cursor.line = within(cursor.line, -1, lines.length);
  const part = cursor.line < 0 ? unitPart(diagram, unit) : edgePart(diagram, lines[cursor.line]);
  return { part, unit };
}
