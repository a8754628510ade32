/** @import { Network } from "frames" */
/** @import { State } from "types" */
/** @import { Theme } from "draw/colour" */
/** @import { Placed, Unit } from "draw/geometry" */

import { edgePath, placeEdges, unitPath } from "draw/geometry";
import { blankContext, paintShades } from "draw/pixels";
import { fill, stroke } from "draw/plot";

/** Paths gathered by colour step: Plotly's cost goes by the shape, not by the edge. */
function createBins() {
  /** @type {Map<number, string>} */
  const paths = new Map();
  return {
    /**
     * @param {number} step
     * @param {string} path
     */
    add: (step, path) => paths.set(step, (paths.get(step) ?? "") + path),
    weakestFirst: () => [...paths].sort(([a], [b]) => Math.abs(a) - Math.abs(b) || a - b),
  };
}

/**
 * @param {Network} network
 * @param {Unit} unit
 */
export function isOff({ off }, { column, index }) {
  return off.some(([hidden, unit]) => hidden === column - 1 && unit === index);
}

/**
 * Edges by weight, or by a probe's signal; then a ring round each unit by its bias.
 * Size repeats what colour says.
 * @param {Network} network
 * @param {Placed} placed
 * @param {number[]} lineWidths By the step.
 * @param {number} reached How many columns a probe has reached.
 * @param {Theme} theme
 */
export function diagramShapes(network, placed, lineWidths, reached, theme) {
  const [edges, rings] = [createBins(), createBins()];
  placeEdges(network, placed).forEach((edge, at) => {
    const isSilent = isOff(network, edge.from) || (network.signals && edge.to.column >= reached);
    edges.add(isSilent ? 0 : theme.stepOf(network.signals?.[at] ?? edge.weight), edgePath(edge));
  });
  const hasTiles = placed.columns[0][0].ring === 0; // Those come with their own rings.
  (hasTiles ? [] : placed.columns.flat()).forEach((unit, at) => {
    const hasBias = unit.column > 0 && !isOff(network, unit);
    const step = hasBias ? theme.stepOf(network.biases[at - network.sizes[0]]) : 0;
    rings.add(step, unitPath(unit, unit.ring * theme.ringWidths[Math.abs(step)]));
  });
  return [
    ...edges
      .weakestFirst()
      .map(([step, path]) => stroke(path, theme.ofStep(step), lineWidths[Math.abs(step)])),
    ...rings.weakestFirst().map(([step, path]) => fill(path, theme.ofStep(step))),
  ];
}

/** @param {number} value */
function brief(value) {
  const size = Math.abs(value);
  if (size === 0 || (size >= 0.1 && size < 10)) return value.toFixed(2);
  return size >= 0.001 && size < 1000 ? value.toFixed(size < 1 ? 3 : 0) : value.toExponential(0);
}

// The maps of the inputs, of the later units and of the surface, each one below another.
const strips = [0, 1, 2].map(() => document.createElement("canvas"));
/** @type {unknown[]} */
let paintedFor = [];

/**
 * Each unit's map, on one canvas over the figure: as Plotly images they would cost ten times more.
 * Where a probe has reached, its value takes the map's place.
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} area
 * @param {Pick<State, "data" | "maps" | "network" | "theme">} state
 * @param {Unit[][]} units
 * @param {number} reached
 */
export function paintMaps(
  canvas,
  { width, height },
  { data, maps, network, theme },
  units,
  reached,
) {
  const needs = [units, data, maps, theme, network.values, reached, network.off.join()];
  if (needs.every((need, at) => need === paintedFor[at])) return;
  paintedFor = needs;
  paintShades(strips[0], data.inputMaps, data.inputSide, theme);
  if (maps.units.length > 0) paintShades(strips[1], maps.units, maps.side, theme);
  const mapped = units[0].length + maps.units.length / maps.side ** 2;
  const all = units.flat();
  if (mapped < all.length && maps.surface && maps.surfaceSide) {
    paintShades(strips[2], maps.surface, maps.surfaceSide, theme);
  }
  const context = blankContext(canvas, width, height);
  Object.assign(context, {
    strokeStyle: theme.paper,
    lineWidth: 2,
    textAlign: "center",
    textBaseline: "middle",
  });

  /** @type {(unit: Unit, colour: string, text: string, ink?: string) => void} */
  const write = ({ x, y, half }, colour, text, ink = theme.ink) => {
    context.fillStyle = colour;
    context.fillRect(x - half, y - half, 2 * half, 2 * half);
    if (half < 10) return;
    context.font = `600 ${Math.min(half * 0.75, Math.max(14, half * 0.5))}px ${theme.font}`;
    context.fillStyle = ink;
    context.fillText(text, x, y + 0.5, 1.8 * half);
  };

  all.forEach((unit, at) => {
    const [x, y, size] = [unit.x - unit.half, unit.y - unit.half, 2 * unit.half];
    const { corner } = unit;
    if (corner) {
      context.save();
      context.beginPath();
      context.roundRect(x, y, size, size, corner);
      context.clip();
    }
    if (isOff(network, unit)) {
      write(unit, theme.paper, "off", theme.muted);
    } else if (
      network.values &&
      network.shades &&
      at < network.values.length &&
      unit.column < reached
    ) {
      const isWinner = unit.column === units.length - 1 && unit.index === network.winner;
      const text = brief(network.values[at]);
      if (isWinner) write(unit, theme.ink, text, theme.paper);
      else write(unit, theme.ofShade(network.shades[at]), text.replace("-", "−"));
    } else {
      const kind = at < mapped ? Math.min(unit.column, 1) : 2;
      const [source, side] = [strips[kind], strips[kind].width];
      const top = [at, at - units[0].length, 0][kind] * side;
      // Half a pixel in from each side, or smoothing would blend in the next unit's map.
      context.drawImage(source, 0.5, top + 0.5, side - 1, side - 1, x, y, size, size);
    }
    if (corner) {
      context.stroke(); // A hairline of paper sets the ring off from the map.
      context.restore();
    }
  });
}
