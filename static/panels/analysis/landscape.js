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
      const [xaxis, yaxis] = [xs, ys].map((each, at) =>
        axis([each[0], each[each.length - 1]], {
          nticks: 4,
          title: { text: `Direction ${at + 1}`, standoff: 4, font: { size: 11 } },
        }),
      );
      const [least, most] = [Math.min(...z.flat()), Math.max(...z.flat())];
      const tickvals = [0.1, 0.5, 0.9].map((share) => least + share * (most - least));
      const ticktext = tickvals.map((power) =>
        String(Number((10 ** power).toPrecision(2))).replace(/^\d{6,}$/, (it) =>
          Number(it).toExponential(0),
        ),
      );
      const colorscale = /** @type {[number, string][]} */ ([
        [0, theme.paper],
        [1, theme.muted],
      ]);
      return {
        layout: { ...area, margin: { l: 44, r: 64, t: 4, b: 34 }, xaxis, yaxis },
        traces: [
          {
            type: "contour",
            x: [...xs],
            y: [...ys],
            z,
            colorscale,
            colorbar: {
              title: { text: "Loss" },
              tickvals,
              ticktext,
              thickness: 10,
              xpad: 4,
              ypad: 0,
              outlinewidth: 0,
            },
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
