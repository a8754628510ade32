/**
 * The names of the diagram's inputs and outputs.
 *
 * @import { Annotations } from "plotly.js"
 * @import { Data } from "types"
 * @import { Margin, Unit } from "draw/geometry"
 */

import { MOST_NAMED_BELOW, marginFor } from "draw/geometry";
import { contextOf } from "draw/pixels";
import { plainText } from "draw/plot";

const SIZE = 11;
const ruler = contextOf(document.createElement("canvas"), 1, 1);
/** @param {string} text */
const widthOf = (text) => ruler.measureText(text).width + 2;

/**
 * The middle goes, since names that start alike often differ at the end.
 * @param {string} name
 * @param {number} width
 */
function shortened(name, width) {
  const letters = [...name];
  let text = name;
  for (let kept = Math.min(40, letters.length - 1); kept > 1 && widthOf(text) > width; kept--) {
    text = [...letters.slice(0, Math.ceil(kept / 2)), "…", ...letters.slice(-(kept >> 1))].join("");
  }
  return text;
}

/**
 * @param {Data} data
 * @param {{width: number, height: number}} area
 * @param {string} font
 */
export function nameMargins({ inputNames, outputNames }, area, font) {
  ruler.font = `${SIZE}px ${font}`;
  return [
    marginFor(inputNames.map(widthOf), area, 0.42),
    marginFor(outputNames.map(widthOf), area, 0.22),
  ];
}

/**
 * Below each unit, or at its side. Where there are too many, pointing at a unit names it.
 * @param {Unit[][]} units
 * @param {Data} data
 * @param {Margin[]} margins
 * @returns {Partial<Annotations>[]}
 */
export function nameLabels(units, { inputNames, outputNames }, margins) {
  /** @type {(column: Unit[], names: string[], side: number, margin: Margin) => Partial<Annotations>[]} */
  const labels = (column, names, side, margin) =>
    column.flatMap(({ x, y, half, ring, index }) => {
      const [reach, showarrow] = [half + ring, false];
      if (margin.files > 0) {
        const text = plainText(shortened(names[index], margin.name));
        const xanchor = side < 0 ? "right" : "left";
        return { x: x + side * reach, y, text, xanchor, showarrow, font: { size: SIZE } };
      }
      if (column.length > MOST_NAMED_BELOW) return [];
      const name = names[index] === "output" && half <= 16 ? "out" : shortened(names[index], 60);
      return { x, y: y + reach + 8, text: plainText(name), showarrow, font: { size: 12 } };
    });
  return [
    ...labels(units[0], inputNames, -1, margins[0]),
    ...labels(units[units.length - 1], outputNames, 1, margins[1]),
  ];
}
