/** @import { LayoutAxis, Shape } from "plotly.js" */
/** @import { Theme } from "draw/colour" */
/** @import { Description } from "draw/sketch" */

import { sketch } from "draw/sketch";

// Plotly's own hover goes stale when a figure changes under it, so panels do their own.
const CONFIG = { staticPlot: true, displayModeBar: false, showSendToCloud: false };

const RETRY_MS = 4000;
/** @type {Map<HTMLElement, () => void>} How to draw each sketched figure again. */
const awaitingPlotly = new Map();

/**
 * Plotly is large, so figures are sketched until it comes. A failed download is tried again.
 * @param {() => Promise<string>} locate Gives the script's address.
 * @returns {Promise<void>} The first attempt is over.
 */
export async function loadPlotly(locate) {
  const script = document.createElement("script");
  try {
    Object.assign(script, { src: await locate(), fetchPriority: "low" });
    await new Promise((onload, onerror) => {
      document.head.append(Object.assign(script, { onload, onerror }));
    });
  } catch {
    script.remove();
    return void setTimeout(loadPlotly, RETRY_MS * (0.5 + Math.random()), locate);
  }
  for (const drawAgain of awaitingPlotly.values()) drawAgain();
}

/**
 * Each axis lists its shapes, and `relayout` only ever appends to that list: a megabyte a minute.
 * @param {HTMLElement} element
 */
function forgetShapes(element) {
  const { xaxis, yaxis } = Reflect.get(element, "_fullLayout");
  for (const each of [xaxis, yaxis]) each?._shapeIndices?.splice(0);
}

/**
 * A figure that is redrawn whole, which takes several display frames, only when the theme or
 * something in `needs` has changed. Otherwise only its shapes are replaced, which is fast.
 * @param {HTMLElement} element
 * @returns {(theme: Theme, needs: unknown[], shapes: Partial<Shape>[], describe: () => Description) => void}
 */
export function createFigure(element) {
  /** @type {unknown[]} */
  let drawnFor = [];
  let hadShapes = false;
  const canvas = document.createElement("canvas");
  /** @type {Description} */
  let sketched;
  /** @type {ReturnType<typeof createFigure>} */
  const draw = (theme, needs, shapes, describe) => {
    /** @type {typeof import("plotly.js") | undefined} */
    const Plotly = Reflect.get(window, "Plotly");
    const isSame = [theme, ...needs].every((need, at) => need === drawnFor[at]);
    drawnFor = [theme, ...needs];
    if (!Plotly) {
      if (!isSame) sketched = describe();
      if (!canvas.isConnected) element.append(canvas);
      sketch(canvas, theme, sketched, shapes);
      awaitingPlotly.set(element, () => draw(theme, needs, shapes, describe));
    } else if (isSame && !canvas.isConnected) {
      if (hadShapes || shapes.length > 0) {
        forgetShapes(element);
        Plotly.relayout(element, { shapes });
      }
    } else {
      canvas.remove();
      awaitingPlotly.delete(element);
      const { layout, traces = [] } = describe();
      const font = { family: theme.font, size: 11, color: theme.muted, ...layout.font };
      const plain = {
        paper_bgcolor: "rgba(0,0,0,0)",
        plot_bgcolor: "rgba(0,0,0,0)",
        showlegend: false,
      };
      Plotly.react(element, traces, { ...plain, ...layout, font, shapes }, CONFIG);
    }
    hadShapes = shapes.length > 0;
  };
  return draw;
}

/**
 * A figure that fills the screen gets larger type, and the margins to hold it.
 * @param {{height: number}} area
 * @param {{l: number, r: number, t: number, b: number}} margin At the usual size.
 */
export function fitted({ height }, { l, r, t, b }) {
  const zoom = height > 520 ? 1.75 : 1;
  return {
    margin: { l: l * zoom, r: r * zoom, t: t * zoom, b: b * zoom },
    font: { size: 11 * zoom },
  };
}

/**
 * @param {number[]} range
 * @param {Partial<LayoutAxis>} [more]
 * @returns {Partial<LayoutAxis>}
 */
export function axis(range, more = {}) {
  return {
    type: "linear",
    range: [...range],
    fixedrange: true,
    showgrid: false,
    zeroline: false,
    ...more,
  };
}

/**
 * @param {string} path
 * @param {string} color
 * @param {number} width
 * @returns {Partial<Shape>}
 */
export function stroke(path, color, width) {
  return { type: "path", path, line: { color, width } };
}

/**
 * @param {string} path
 * @param {string} fillcolor
 * @returns {Partial<Shape>}
 */
export function fill(path, fillcolor) {
  // By Plotly's own rule, parts of a path that overlap would cancel.
  const rule = { fillrule: "nonzero" };
  return { type: "path", path, fillcolor, ...rule, line: { width: 0 } };
}

/**
 * Placed as fractions of the plot's width and height, so that the axes do not clip it.
 * @param {number} xanchor
 * @param {number} yanchor
 * @param {string} fillcolor
 * @returns {Partial<Shape>}
 */
export function dot(xanchor, yanchor, fillcolor) {
  const box = { xanchor, yanchor, x0: -3, x1: 3, y0: -3, y1: 3 };
  return {
    type: "circle",
    xref: "paper",
    yref: "paper",
    xsizemode: "pixel",
    ysizemode: "pixel",
    ...box,
    fillcolor,
    line: { width: 0 },
  };
}

/**
 * Plotly reads labels as HTML of a kind.
 * @param {string} text
 */
export function plainText(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
