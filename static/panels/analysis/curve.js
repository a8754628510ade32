/** The loss curve. Where one point stands for many epochs, a band shows their whole range. */

/** @import { Curve } from "types" */
/** @import { Pointer } from "draw/dom" */

import { wireTimeline } from "controls/timeline";
import { find, trackPointer, trackSize } from "draw/dom";
import { axis, createFigure, dot, fill, fitted, stroke } from "draw/plot";
import { setProse } from "draw/prose";
import { createTooltip } from "draw/tooltip";

const MARGIN = { l: 44, r: 20, t: 8, b: 22 };
/** Epochs with no test rows have a test loss below this. */
const NO_LOSS = 1e-19;

/**
 * The next round number. An axis that grows in such steps needs a full redraw only rarely.
 * @param {number} value
 * @param {number[]} steps
 */
function roundUp(value, steps) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * (steps.find((step) => step * power >= value) ?? 10);
}

/**
 * The first and last epoch of a span.
 * @param {Curve} curve
 * @param {number} span
 */
function epochsOf({ width, epoch }, span) {
  return [span * width, Math.min(epoch, (span + 1) * width - 1)];
}

/**
 * @param {Curve} curve
 * @param {number} span
 */
function middleOf(curve, span) {
  const [first, last] = epochsOf(curve, span);
  return (first + last) / 2;
}

/**
 * The vertical axis. Its coordinates are losses or, on a log axis, their logarithms.
 * @param {Curve[]} curves
 * @param {boolean} isLog
 */
function lossScale(curves, isLog) {
  const all = curves
    .flatMap(({ mean, low, high, test }) => [...(low ?? mean), ...(high ?? mean), ...(test ?? [])])
    .filter((loss) => loss > NO_LOSS);
  const [least, most] = [Math.min(1, ...all), all.length > 0 ? Math.max(1e-6, ...all) : 1];
  if (!isLog) {
    const top = roundUp(most, [1, 2, 4, 6, 8]);
    return { range: [0, top], ticks: [0, top / 2, top], at: (/** @type {number} */ loss) => loss };
  }
  const top = Math.ceil(Math.log10(most));
  const bottom = Math.min(top - 1, Math.floor(Math.log10(least)));
  const step = Math.ceil((top - bottom) / 3);
  const ticks = [0, 1, 2, 3]
    .map((count) => top - count * step)
    .filter((power) => power >= bottom)
    .map((power) => 10 ** power);
  return {
    range: [bottom, top],
    ticks,
    at: (/** @type {number} */ loss) => Math.max(bottom, Math.log10(loss)),
  };
}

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
  const tooltip = createTooltip();
  let lastEpoch = 1;
  /** How far up the plot a loss is, from 0 to 1. @type {(loss: number) => number} */
  let heightOf = () => 0;
  /** @type {Pointer | null} */
  let pointer = null;

  const redraw = store.watch(
    ["curve", "pins", "setup", "theme", "timeline"],
    ({ curve, pins, setup, theme, timeline }) => {
      if (area.width === 0) return;
      const { mean, low, high, test, firstRight } = curve;
      const { range, ticks, at } = lossScale(
        [curve, ...pins.map((pin) => pin.curve)],
        setup.values.log === "1",
      );
      lastEpoch = roundUp(
        Math.max(curve.epoch, 100, ...pins.map((pin) => pin.curve.epoch)),
        [1, 2.5, 5],
      );
      heightOf = (loss) => (at(loss) - range[0]) / (range[1] - range[0]);
      /** @type {(losses: ArrayLike<number>, of?: Curve) => string[]} */
      const points = (losses, of = curve) =>
        Array.from(losses, (loss, span) => `${middleOf(of, span)},${at(loss).toPrecision(4)}`);

      /** @type {(epoch: number, line: Partial<import("plotly.js").ShapeLine>) => Partial<import("plotly.js").Shape>} */
      const upright = (epoch, line) => ({
        type: "line",
        x0: epoch,
        x1: epoch,
        y0: range[0],
        y1: range[1],
        line,
      });
      const shapes = pins.map((pin) =>
        stroke(`M${points(pin.curve.mean, pin.curve).join("L")}`, pin.colour, 1.25),
      );
      shapes.push(
        ...timeline.marks.map(([epoch]) => upright(epoch, { color: theme.muted, width: 1 })),
      );
      if (timeline.at !== null)
        shapes.push(upright(timeline.at, { color: theme.classes[0], width: 2.5 }));
      if (low && high) {
        const outline = [...points(high), ...points(low).reverse()];
        shapes.push({ ...fill(`M${outline.join("L")}Z`, theme.ink), opacity: 0.18 });
      }
      const tested = test ? points(test).filter((_, span) => test[span] > NO_LOSS) : [];
      if (tested.length > 0) shapes.push(stroke(`M${tested.join("L")}`, theme.classes[2], 1.75));
      const last = mean.length - 1;
      if (last >= 0) {
        shapes.push(stroke(`M${points(mean).join("L")}`, theme.ink, 1.75));
        shapes.push(dot(middleOf(curve, last) / lastEpoch, heightOf(mean[last]), theme.ink));
      }
      if (firstRight !== null)
        shapes.push(upright(firstRight, { color: theme.positive, width: 1.5, dash: "dot" }));
      find(element, "#curve-key").toggleAttribute("hidden", !test);

      draw(theme, [area.width, area.height, lastEpoch, range.join()], shapes, () => ({
        layout: {
          ...area,
          font,
          margin: { ...margin, pad: 4 },
          xaxis: axis([0, lastEpoch], { dtick: lastEpoch / 5 }),
          yaxis: axis(range, {
            tickvals: ticks.map(at),
            ticktext: ticks.map((loss) =>
              loss && Math.abs(Math.log10(loss)) > 3.5
                ? loss.toExponential(0)
                : String(Number(loss.toPrecision(2))),
            ),
            ticklabeloverflow: "allow",
            showgrid: true,
            gridcolor: theme.line,
          }),
        },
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
