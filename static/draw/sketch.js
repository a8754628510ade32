/**
 * A figure drawn on a canvas, until Plotly has come. It reads the description that Plotly will get.
 *
 * @import { Data, Layout, LayoutAxis, ScatterData, Shape } from "plotly.js"
 * @typedef {{layout: Partial<Layout>, traces?: Data[]}} Description
 */

import { blankContext } from "draw/pixels";

/** @type {(values: unknown, at: number) => any} Plotly takes one value, or one for each point. */
const pick = (values, at) => (Array.isArray(values) ? values[at] : values);

/** @param {unknown} text As `plainText` wrote it. */
const unescaped = (text) =>
  String(text).replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/**
 * @param {Partial<LayoutAxis>} axis
 * @returns {[number, string][]}
 */
function ticksOf({ tickvals, ticktext, dtick, range }) {
  const count = dtick ? Math.round(range?.[1] / Number(dtick)) + 1 : 0;
  const places = tickvals ?? Array.from({ length: count }, (_, at) => at * Number(dtick));
  return places.map((place, at) => [place, unescaped(ticktext?.[at] ?? place)]);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("draw/colour").Theme} theme
 * @param {Description} description
 * @param {Partial<Shape>[]} shapes
 */
export function sketch(canvas, theme, { layout, traces = [] }, shapes) {
  const { width = 0, height = 0, xaxis = {}, yaxis = {} } = layout;
  const { l = 0, r = 0, t = 0, b = 0 } = layout.margin ?? {};
  const [[left, right], [bottom, top]] = [xaxis.range ?? [0, 1], yaxis.range ?? [0, 1]];
  const [across, down] = [(width - l - r) / (right - left), (height - t - b) / (bottom - top)];
  const toPixels = new DOMMatrix([across, 0, 0, down, l - left * across, t - top * down]);
  /** @type {(x: unknown, y: unknown) => DOMPoint} */
  const place = (x, y) => toPixels.transformPoint({ x: Number(x), y: Number(y) });

  const context = blankContext(canvas, width, height);
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });

  /** @type {(path: Path2D, fill: unknown, stroke: unknown, lineWidth: unknown) => void} */
  function paint(path, fillStyle, strokeStyle, lineWidth) {
    Object.assign(context, { fillStyle, strokeStyle, lineWidth });
    if (fillStyle) context.fill(path);
    if (lineWidth) context.stroke(path);
  }
  /** @type {(text: string, x: number, y: number, align: unknown, size?: number, colour?: unknown) => void} */
  function write(text, x, y, textAlign, size = 11, fillStyle = theme.muted) {
    const font = `${fillStyle === theme.paper ? "bold " : ""}${size}px ${theme.font}`;
    Object.assign(context, { font, fillStyle, textAlign, textBaseline: "middle" });
    context.fillText(text, x, y);
  }

  for (const [x, text] of ticksOf(xaxis)) write(text, place(x, 0).x, height - b + 12, "center");
  for (const [value, text] of ticksOf(yaxis)) {
    const { y } = place(0, value);
    write(text, l - 6, y, "right");
    const isRuled = yaxis.showgrid && value !== bottom && value !== top;
    if (isRuled) paint(new Path2D(`M${l},${y}H${width - r}`), null, yaxis.gridcolor, 1);
  }
  write(unescaped(xaxis.title?.text ?? ""), (l + width - r) / 2, height - 7, "center", 13);
  context.rotate(-Math.PI / 2);
  write(unescaped(yaxis.title?.text ?? ""), (b - t - height) / 2, 8, "center", 13);
  context.rotate(Math.PI / 2);
  for (const { text, x, y, xanchor, font } of layout.annotations ?? []) {
    write(unescaped(text), place(x, y).x, place(x, y).y, xanchor, font?.size);
  }
  for (const { x, y, text, marker, mode, textfont } of /** @type {Partial<ScatterData>[]} */ (
    traces
  )) {
    if (!(marker && Array.isArray(x))) continue;
    for (const at of x.keys()) {
      const [centre, disc] = [place(x[at], pick(y, at)), new Path2D()];
      disc.arc(centre.x, centre.y, pick(marker.size, at) / 2, 0, 2 * Math.PI);
      paint(disc, pick(marker.color, at), pick(marker.line?.color, at), marker.line?.width);
      if (mode?.includes("text"))
        write(pick(text, at), centre.x, centre.y, "center", Number(textfont?.size), theme.paper);
    }
  }
  for (const { type, path, x0, y0, x1, y1, fillcolor, line, opacity = 1, ...dot } of shapes) {
    const placed = new Path2D();
    if (type === "circle") {
      const [x, y] = [
        Number(dot.xanchor) * (width - l - r),
        Number(dot.yanchor) * (height - t - b),
      ];
      placed.arc(l + x, height - b - y, Number(x1), 0, 2 * Math.PI);
    } else placed.addPath(new Path2D(path ?? `M${x0},${y0}L${x1},${y1}`), toPixels);
    context.setLineDash(line?.dash ? [3, 3] : []);
    context.globalAlpha = opacity;
    paint(placed, fillcolor, line?.color, line?.width);
  }
  context.globalAlpha = 1;
  context.setLineDash([]);
}
