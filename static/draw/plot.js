/** @import { Data, Layout, LayoutAxis, Shape } from "plotly.js" */
/** @import { Theme } from "draw/colour" */

// Plotly's own hover goes stale when a figure changes under it, so panels do their own.
const CONFIG = { staticPlot: true, displayModeBar: false, showSendToCloud: false };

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
 * @returns {(theme: Theme, needs: unknown[], shapes: Partial<Shape>[], describe: () => {layout: Partial<Layout>, traces?: Data[]}) => void}
 */
export function createFigure(element) {
  /** @type {unknown[]} */
  let drawnFor = [];
  let hadShapes = false;
  return (theme, needs, shapes, describe) => {
    /** @type {typeof import("plotly.js")} */
    const Plotly = Reflect.get(window, "Plotly");
    if ([theme, ...needs].every((need, at) => need === drawnFor[at])) {
      if (hadShapes || shapes.length > 0) {
        forgetShapes(element);
        Plotly.relayout(element, { shapes });
      }
    } else {
      drawnFor = [theme, ...needs];
      const { layout, traces = [] } = describe();
      const plain = {
        paper_bgcolor: "rgba(0,0,0,0)",
        plot_bgcolor: "rgba(0,0,0,0)",
        font: { family: theme.font, size: 11, color: theme.muted },
        showlegend: false,
      };
      Plotly.react(element, traces, { ...plain, ...layout, shapes }, CONFIG);
    }
    hadShapes = shapes.length > 0;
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
  return { type: "path", path, fillcolor, line: { width: 0 } };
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
