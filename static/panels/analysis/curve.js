/** The loss curve. Where one point stands for many epochs, a band shows their whole range. */

/** @import { Curve } from "types" */
/** @import { Pointer } from "draw/dom" */

import { wireTimeline } from "controls/timeline";
import { find, trackPointer, trackSize } from "draw/dom";
import { epochsOf, lossChart, middleOf, NO_LOSS } from "draw/loss-chart";
import { createFigure, dot, fill, fitted, stroke } from "draw/plot";
import { setProse } from "draw/prose";
import { createTooltip } from "draw/tooltip";

const MARGIN = { l: 44, r: 20, t: 8, b: 22 };

/**
 * @param {Curve} curve
 * @param {number} span
 * @returns {[string, string]}
 */
function describe(curve, span) {
  const [first, last] = epochsOf(curve, span).map((epoch) => epoch.toLocaleString("en"));
  const [mean, low, high] = [curve.mean, curve.low, curve.high].map((of) =>
    of?.[span].toPrecision(3),
  );
  const test = curve.test?.[span] ?? 0;
  const tested = test > NO_LOSS ? `; test ${test.toPrecision(3)}` : "";
  if (first === last) return [`Loss at epoch ${first}`, `${mean}${tested}`];
  return [`Loss over epochs ${first} to ${last}`, `${mean} (from ${low} to ${high})${tested}`];
}

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  let { margin, font } = fitted({ height: 0 }, MARGIN);
  const stage = find(element, ".stage");
  const draw = createFigure(find(element, "#curve"));
  const [cursor, milestone] = [find(element, ".cursor"), find(element, "#milestone")];
  const key = find(element, "#curve-key");
  const keys = [...key.children];
  const tooltip = createTooltip();
  let lastEpoch = 1;
  /** How far up the plot a loss is, from 0 to 1. @type {(loss: number) => number} */
  let heightOf = () => 0;
  /** @type {Pointer | null} */
  let pointer = null;

  const redraw = store.watch(
    ["curve", "setup", "theme", "timeline"],
    ({ curve, setup, theme, timeline }) => {
      if (area.width === 0) return;
      const { mean, low, high, test, validation, validationSpans, firstRight, best } = curve;
      const chart = lossChart([curve], setup.values.log === "1");
      const { range, points } = chart;
      ({ lastEpoch, heightOf } = chart);

      /** @type {(epoch: number, line: Partial<import("plotly.js").ShapeLine>) => Partial<import("plotly.js").Shape>} */
      const upright = (epoch, line) => ({
        type: "line",
        x0: epoch,
        x1: epoch,
        y0: range[0],
        y1: range[1],
        line,
      });
      const shapes = timeline.marks.map(([at]) => upright(at, { color: theme.muted, width: 1 }));
      if (timeline.at !== null)
        shapes.push(upright(timeline.at, { color: theme.classes[0], width: 2.5 }));
      if (low && high) {
        const outline = [...points(high, curve), ...points(low, curve).reverse()];
        shapes.push({ ...fill(`M${outline.join("L")}Z`, theme.ink), opacity: 0.18 });
      }
      const others = [
        points(test ?? [], curve, NO_LOSS),
        points(validation ?? [], validationSpans ?? curve, NO_LOSS),
      ];
      others.forEach((corners, at) => {
        if (corners.length > 0)
          shapes.push(stroke(`M${corners.join("L")}`, theme.classes[2 + at], 1.75));
        keys[1 + at].toggleAttribute("hidden", ![test, validation][at]);
      });
      key.toggleAttribute("hidden", !(test || validation));
      const last = mean.length - 1;
      if (last >= 0) {
        shapes.push(stroke(`M${points(mean, curve).join("L")}`, theme.ink, 1.75));
        shapes.push(dot(middleOf(curve, last) / lastEpoch, heightOf(mean[last]), theme.ink));
      }
      const marked = best ?? firstRight;
      if (marked !== null)
        shapes.push(upright(marked, { color: theme.positive, width: 1.5, dash: "dot" }));

      draw(theme, [area.width, area.height, lastEpoch, range.join()], shapes, () => ({
        layout: { ...area, font, margin: { ...margin, pad: 4 }, ...chart.axes(theme) },
      }));
    },
  );
  const area = trackSize(stage, () => {
    ({ margin, font } = fitted(area, MARGIN));
    redraw();
  });

  store.watch(["progress"], ({ progress }) => setProse(milestone, progress.milestone));

  const inspectAgain = store.watch(["curve", "timeline"], ({ curve, timeline }) => {
    cursor.hidden = !pointer || curve.mean.length === 0;
    if (!pointer || cursor.hidden) return tooltip.hide();
    const across = (area.width - margin.l - margin.r) / lastEpoch;
    const up = area.height - margin.t - margin.b;
    const epoch = Math.round(Math.max(0, pointer.x - margin.l) / across);
    const span = Math.min(curve.mean.length - 1, Math.floor(epoch / curve.width));
    const x = margin.l + middleOf(curve, span) * across;
    cursor.style.translate = `${x}px ${area.height - margin.b - heightOf(curve.mean[span]) * up}px`;
    const [title, figure] = describe(curve, span);
    const marks = timeline.marks.filter(([at]) => Math.abs(at - epoch) * across < 5);
    tooltip.show(
      pointer,
      [...marks.map(([at, text]) => `Epoch ${at}: ${text}.`), title].join(" "),
      figure,
    );
  });
  wireTimeline(element, store, send, ({ clientX }) => {
    const x = clientX - stage.getBoundingClientRect().left - margin.l;
    return (x / (area.width - margin.l - margin.r)) * lastEpoch;
  });
  trackPointer(stage, (at) => {
    pointer = at;
    inspectAgain();
  });
}
