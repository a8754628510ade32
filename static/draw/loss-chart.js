/** The axes of a chart of losses by epoch, and the lines on them. */

/** @import { Spans } from "frames" */
/** @import { Curve } from "types" */
/** @import { Theme } from "draw/colour" */

import { axis } from "draw/plot";

/** Epochs with no test rows have a test loss below this. */
export const NO_LOSS = 1e-19;
const STEPS = {
  small: { loss: [1, 2, 4, 6, 8], epoch: [1, 2.5, 5] },
  large: { loss: [1, 1.2, 1.6, 2, 3, 4, 6, 8], epoch: [1, 1.5, 2, 3, 5] },
};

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
 * @param {Spans} curve
 * @param {number} span
 */
export function epochsOf({ width, epoch }, span) {
  return [span * width, Math.min(epoch, (span + 1) * width - 1)];
}

/**
 * @param {Spans} curve
 * @param {number} span
 */
export function middleOf(curve, span) {
  const [first, last] = epochsOf(curve, span);
  return (first + last) / 2;
}

/**
 * The vertical axis. Its coordinates are losses or, on a log axis, their logarithms.
 * @param {Curve[]} curves
 * @param {boolean} isLog
 * @param {number[]} steps
 */
function lossScale(curves, isLog, steps) {
  const all = curves
    .flatMap(({ mean, low = mean, high = mean, test = [], validation = [] }) => [
      ...low,
      ...high,
      ...test,
      ...validation,
    ])
    .filter((loss) => loss > NO_LOSS);
  const [least, most] = [Math.min(1, ...all), all.length > 0 ? Math.max(1e-6, ...all) : 1];
  if (!isLog) {
    const top = roundUp(most, steps);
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
 * @param {Curve[]} curves All that the chart has to hold.
 * @param {boolean} isLog
 * @param {keyof typeof STEPS} [size] A large chart would waste more room on coarse steps.
 */
export function lossChart(curves, isLog, size = "small") {
  const { range, ticks, at } = lossScale(curves, isLog, STEPS[size].loss);
  const ends = curves.map((curve) => Math.max(curve.epoch, curve.validationSpans?.epoch ?? 0));
  const lastEpoch = roundUp(Math.max(100, ...ends), STEPS[size].epoch);
  return {
    lastEpoch,
    range,
    /** @param {number} loss Gives how far up the plot it is, from 0 to 1. */
    heightOf: (loss) => (at(loss) - range[0]) / (range[1] - range[0]),

    /**
     * The corners of a line, as a path spells them.
     * @param {ArrayLike<number>} losses
     * @param {Spans} spans
     * @param {number} [least] Losses up to this are left out.
     */
    points: (losses, spans, least = -1) =>
      Array.from(
        losses,
        (loss, span) => `${middleOf(spans, span)},${at(loss).toPrecision(4)}`,
      ).filter((_, span) => losses[span] > least),

    /** @param {Theme} theme */
    axes: (theme) => ({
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
    }),
  };
}
