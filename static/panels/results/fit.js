/** Predicted against actual, in the table's own units. */

import { find, setText, trackSize } from "draw/dom";
import { axis, createFigure, fill, stroke } from "draw/plot";

const MARGIN = { l: 46, r: 10, t: 4, b: 34 };
const DOT_PIXELS = 2.5;

/** @type {import("types").Mount} */
export function mount(element, store) {
  const draw = createFigure(find(element, "#fit"));
  const redraw = store.watch(["answers", "theme"], ({ answers, theme }) => {
    const { actual, predicted } = answers;
    element.toggleAttribute("hidden", !actual);
    if (!actual || !predicted || area.width === 0) return;
    setText(find(element, ".note"), `Predicted against actual, on ${answers.scoredOn}`);
    const [least, most] = [Math.min(...actual), Math.max(...actual)];
    const spare = 0.08 * (most - least || 1);
    const [low, high] = [least - spare, most + spare];
    const [across, up] = [area.width - MARGIN.l - MARGIN.r, area.height - MARGIN.t - MARGIN.b].map(
      (pixels) => (DOT_PIXELS * (high - low)) / pixels,
    );
    // One shape of diamonds: a scatter trace would be many times slower to move.
    const dots = Array.from(actual, (x, at) => {
      const y = Math.max(low, Math.min(high, predicted[at]));
      return `M${x - across},${y}L${x},${y + up}L${x + across},${y}L${x},${y - up}Z`;
    });
    const shapes = [
      stroke(`M${low},${low}L${high},${high}`, theme.muted, 1),
      {
        ...fill(dots.join(""), theme.positive),
        fillrule: /** @type {const} */ ("nonzero"),
        opacity: 0.75,
      },
    ];
    draw(theme, [area.width, area.height, low, high], shapes, () => {
      const [xaxis, yaxis] = ["actual", "predicted"].map((text) =>
        axis([low, high], {
          title: { text, standoff: 4, font: { size: 11 } },
          nticks: 5,
          showgrid: true,
          gridcolor: theme.line,
        }),
      );
      return { layout: { ...area, margin: MARGIN, xaxis, yaxis } };
    });
  });
  const area = trackSize(find(element, ".stage"), redraw);
}
