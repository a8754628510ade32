/** The page's colours, read from its CSS. The scales among them come from `playground/palette.py`. */

/** @typedef {ReturnType<typeof readTheme>} Theme */
export function readTheme() {
  const style = getComputedStyle(document.documentElement);
  /** @param {string} name */
  const token = (name) => style.getPropertyValue(`--${name}`).trim();
  /** @param {string} name */
  const scale = (name) =>
    (token(`scale-${name}`).match(/[\da-f]{6}/g) ?? []).map((hex) => `#${hex}`);
  /** @type {(colours: string[], value: number) => string} From -1 at one end to 1 at the other. */
  const at = (colours, value) =>
    colours[Math.round(((Math.max(-1, Math.min(1, value)) + 1) * (colours.length - 1)) / 2)];

  /**
   * A pixel for each shade's byte, so that -1 is at 255.
   * @param {(shade: number) => string} colourOf
   */
  const pixels = (colourOf) => {
    const colours = Array.from({ length: 256 }, (_, byte) => colourOf((byte << 24) >> 24));
    const bytes = colours.flatMap((each) => `${each}ff`.match(/\w\w/g) ?? []);
    return new Uint32Array(Uint8Array.from(bytes, (hex) => Number.parseInt(hex, 16)).buffer);
  };

  const classes = ["negative", "positive", "third", "fourth"].map(token);
  const [lines, values, maps] = ["lines", "values", "maps"].map(scale);
  const [bounds, ringWidths] = ["step-bounds", "ring-widths"].map((name) =>
    token(name).split(",").map(Number),
  );
  /** @param {number} shade */
  const ofShade = (shade) => at(maps, shade / 127);
  return {
    ink: token("ink"),
    muted: token("muted"),
    line: token("line"),
    paper: token("paper"),
    positive: token("positive"),
    font: style.fontFamily,
    classes,
    series: token("series").split(/,\s*/),
    /** @param {number} label Past the named colours, hues go round by the golden angle. */
    ofClass: (label) => classes[label] ?? `hsl(${(label * 137.5) % 360},55%,55%)`,
    pixels: pixels(ofShade),
    classPixels: classes
      .map((_, label) => scale(`class-${label}`))
      .map((ramp) => pixels((shade) => at(ramp, Math.abs(shade) / 63.5 - 1))),
    ofShade,
    /** @param {number} value */
    ofValue: (value) => at(values, value),
    /** @param {number} value A weight or a bias. Its step is negative if it is. */
    stepOf: (value) =>
      Math.sign(value) * (bounds.findLastIndex((bound) => bound < Math.abs(value)) + 1),
    /** @param {number} step */
    ofStep: (step) => lines[step + bounds.length],
    ringWidths,
  };
}
