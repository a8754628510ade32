/** The landscape: contours of the loss on the plane that best holds the training path. */

import { find, setText, trackSize } from "draw/dom";
import { axis, createFigure } from "draw/plot";

/** @type {import("types").Mount} */
export function mount(element, store) {
  const figure = find(element, "#landscape");
  const draw = createFigure(figure);
  const redraw = store.watch(["landscape", "theme"], ({ landscape, theme }) => {
    const { xs, ys, losses, path, caption = "" } = landscape;
    setText(find(element, ".caption-line"), caption);
    figure.hidden = !losses;
    if (!xs || !ys || !losses || !path || area.width === 0) return;
    const [x, y] = [0, 1].map((side) => [...path].filter((_, at) => at % 2 === side));
    const z = Array.from(ys, (_, row) =>
      Array.from(losses.subarray(row * xs.length, (row + 1) * xs.length), Math.log10),
    );
    draw(theme, [landscape, area.width, area.height], [], () => {
      const [xaxis, yaxis] = [xs, ys].map((each) =>
        axis([each[0], each[each.length - 1]], { visible: false }),
      );
      const colorscale = /** @type {[number, string][]} */ ([
        [0, theme.paper],
        [1, theme.muted],
      ]);
      return {
        layout: { ...area, margin: { l: 0, r: 0, t: 0, b: 0 }, xaxis, yaxis },
        traces: [
          {
            type: "contour",
            x: [...xs],
            y: [...ys],
            z,
            colorscale,
            showscale: false,
            ncontours: 16,
            line: { color: theme.line, width: 0.5 },
          },
          { type: "scatter", mode: "lines", x, y, line: { color: theme.positive, width: 2.5 } },
          {
            type: "scatter",
            mode: "markers",
            x: [0],
            y: [0],
            marker: { color: theme.classes[0], size: 11, line: { color: theme.paper, width: 2 } },
          },
        ],
      };
    });
  });
  const area = trackSize(find(element, ".stage"), redraw);
}
