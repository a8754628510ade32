/** @import { Data } from "frames" */
/** @import { Theme } from "draw/colour" */

export const ROLES = { train: 0, test: 1, unknown: 2 };

/**
 * The rows that lie in the surface's plane, each with its place and its target.
 * @param {Data} data
 * @param {number} output The output that the surface shows.
 */
export function placeRows({ raw, roles, targets, labels, axes, rest }, output) {
  const [inputs, outputs] = [rest.length, targets.length / roles.length];
  return Array.from(roles, (role, row) => {
    const values = [...raw.subarray(row * inputs, (row + 1) * inputs)];
    const at = row * outputs + Math.min(output, outputs - 1);
    const [target, label] = [targets[at], labels[at]];
    const [x, y] = [values[axes[0]], inputs > 1 ? values[axes[1]] : target];
    return { role, values, target, label, x, y };
  }).filter(({ values }) =>
    values.every((value, input) => axes.includes(input) || Math.abs(value - rest[input]) < 1e-3),
  );
}

/**
 * Training rows as discs; test rows and unknown ones with a dark rim.
 * @param {Data} data
 * @param {ReturnType<typeof placeRows>} rows
 * @param {Theme} theme
 * @param {number} side The map's, in pixels.
 * @returns {import("plotly.js").Data}
 */
export function pointsTrace(
  { task, rest, isTruthTable, outputRange, outputNames },
  rows,
  theme,
  side,
) {
  /** @param {(typeof rows)[0]} row */
  const colour = ({ role, target, label }) => {
    if (role === ROLES.unknown) return theme.muted;
    if (task === "regression")
      return rest.length > 1 ? theme.ofValue(target / outputRange[1]) : theme.positive;
    return theme.classes[label];
  };
  const rim = task === "regression" && rest.length > 1 ? `${theme.muted}66` : theme.paper;
  /** @param {number} target Only a few characters fit in a disc. */
  const textOf = (target) =>
    [task === "multiclass" ? outputNames[target] : String(Number(target.toPrecision(3)))].find(
      (it) => it.length < 4,
    ) ?? "";
  const zoom = Math.sqrt(side / 240);
  const small = (rows.length > 400 ? 5.5 : 7) * zoom;
  return {
    type: "scatter",
    mode: isTruthTable ? "text+markers" : "markers",
    x: rows.map(({ x }) => x),
    y: rows.map(({ y }) => y),
    text: rows.map(({ role, target }) => (role === ROLES.unknown ? "?" : textOf(target))),
    textfont: { color: theme.paper, size: Math.round(12 * Math.max(1, zoom)), weight: 700 },
    marker: {
      color: rows.map(colour),
      size: isTruthTable ? 28 * Math.max(0.85, zoom) : small,
      line: {
        color: rows.map(({ role }) => (role === ROLES.train ? rim : theme.ink)),
        width: isTruthTable ? 2 : Math.min(1, zoom ** 2),
      },
    },
  };
}
