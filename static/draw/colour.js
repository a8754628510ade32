/** The one colour scale: orange for negative, blue for positive. Its ends are set in CSS. */

/** Weights and biases fall into this many steps on each side of zero; a step is one Plotly shape. */
export const STEPS = 10;
const STRONGEST = 4;

/**
 * A square root, so that both a fresh wide layer and a trained narrow one show their pattern.
 * @param {number} value A weight or bias.
 * @returns {number} From -STEPS to STEPS.
 */
export function stepOf(value) {
  return Math.sign(value) * Math.round(STEPS * Math.sqrt(Math.min(1, Math.abs(value) / STRONGEST)));
}

/** @typedef {ReturnType<typeof readTheme>} Theme */
export function readTheme() {
  const style = getComputedStyle(document.documentElement);
  /** @param {string} name */
  const token = (name) => style.getPropertyValue(`--${name}`).trim();
  /** @param {string} name */
  const channels = (name) =>
    [1, 3, 5].map((at) => Number.parseInt(token(name).slice(at, at + 2), 16));
  const names = ["negative", "positive", "third", "fourth"];
  const [negative, positive, ...others] = names.map(channels);

  /**
   * @param {number[]} middle
   * @param {number} value From -1 to 1.
   * @param {number[]} [end]
   */
  const blend = (middle, value, end = value < 0 ? negative : positive) =>
    middle.map((from, index) => {
      return Math.round(from + (end[index] - from) * Math.abs(value));
    });

  // Indexed by a shade's byte, so -1 is at 255. Maps stop short of the full colour, which
  // leaves that to the points and rings drawn against them.
  const [blank, reach] = [channels("blank"), Number(token("map-strength"))];
  const shades = Int8Array.from({ length: 256 }, (_, byte) => byte);
  /** @param {number[]} [end] */
  const pixels = (end) => {
    const rgba = [...shades].flatMap((shade) => [...blend(blank, (reach * shade) / 127, end), 255]);
    return new Uint32Array(Uint8Array.from(rgba).buffer);
  };

  const zero = channels("zero");
  return {
    ink: token("ink"),
    muted: token("muted"),
    line: token("line"),
    paper: token("paper"),
    positive: token("positive"),
    font: style.fontFamily,
    classes: names.map(token),
    /** @param {number} label Past the named colours, hues go round by the golden angle. */
    ofClass: (label) =>
      label < names.length ? token(names[label]) : `hsl(${(label * 137.5) % 360},55%,55%)`,
    pixels: pixels(),
    classPixels: [negative, positive, ...others].map(pixels),
    /** @param {number} shade */
    ofShade: (shade) => `rgb(${blend(blank, (reach * shade) / 127).join(",")})`,
    /** @param {number} value */
    ofValue: (value) => `rgb(${blend(blank, Math.max(-1, Math.min(1, value))).join(",")})`,
    /** @param {number} step */
    ofStep: (step) => `rgb(${blend(zero, step / STEPS).join(",")})`,
  };
}
