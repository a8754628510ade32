/** Many starts: each seed's fate, the epochs needed, the fan of curves; or size against rate. */

/** @import { SweepResults } from "frames" */
/** @import { Theme } from "draw/colour" */

import { withText } from "draw/cells";
import { find, setText, trackPointer, trackSize } from "draw/dom";
import { axis, createFigure, fill, stroke } from "draw/plot";
import { setProse } from "draw/prose";
import { createTooltip } from "draw/tooltip";

const BINS = 24;
const MARGIN = { l: 30, r: 14, t: 4, b: 18 };

/**
 * @typedef {object} Chart
 * @property {[number, number]} extent
 * @property {Partial<import("plotly.js").Shape>[]} shapes
 * @property {{x: number, y: number, text: string}[]} [names]
 * @property {(x: number, y: number) => number} resultAt Or -1.
 * @typedef {(starts: Required<SweepResults>, theme: Theme) => Chart} Charter
 */

/** @type {(x: number, y: number, width: number, height: number) => string} */
const box = (x, y, width, height) => `M${x},${y}H${x + width}V${y + height}H${x}Z`;

/** @type {Charter} */
function seeds({ needed, total }, theme) {
  const across = Math.ceil(Math.sqrt(total * 1.6));
  const down = Math.ceil(total / across);
  /** @param {boolean} learned */
  const squares = (learned) =>
    [...needed.keys()]
      .filter((seed) => needed[seed] > 0 === learned)
      .map((seed) => box(seed % across, down - 1 - Math.floor(seed / across), 0.85, 0.85))
      .join("");
  return {
    extent: [across, down],
    shapes: [fill(squares(false), theme.classes[0]), fill(squares(true), theme.positive)],
    names: Array.from({ length: total }, (_, seed) => ({
      x: (seed % across) + 0.425,
      y: down - Math.floor(seed / across) - 0.575,
      text: String(seed),
    })),
    resultAt: (x, y) => Math.floor(down - y) * across + Math.floor(x),
  };
}

/** @type {Charter} */
function histogram({ needed, epochs }, theme) {
  const width = Math.min(epochs, 2 ** Math.ceil(Math.log2(Math.max(BINS, ...needed)))) / BINS;
  /** @param {number} count */
  const binOf = (count) => (count > 0 ? Math.min(BINS - 1, Math.floor(count / width)) : -1);
  const counts = Array.from(
    { length: BINS },
    (_, bin) => needed.filter((each) => binOf(each) === bin).length,
  );
  return {
    extent: [width * BINS, 2 ** Math.ceil(Math.log2(Math.max(4, ...counts)))],
    shapes: [
      fill(
        counts.map((count, bin) => box(bin * width, 0, width * 0.9, count)).join(""),
        theme.positive,
      ),
    ],
    resultAt: (x) => needed.findIndex((each) => binOf(each) === Math.floor(x / width)),
  };
}

/** @type {Charter} */
function fan({ needed, curves, sampled, epochs }, theme) {
  const count = sampled.length;
  const all = Array.from({ length: curves.length / count }, (_, seed) =>
    curves.subarray(seed * count, (seed + 1) * count),
  );
  const typical = all.map((curve) => curve[0]).sort((a, b) => a - b)[all.length >> 1] || 1;
  /** @param {number} loss A diverging one leaves the chart, but SVG cannot place a huge number. */
  const height = (loss) => Math.min(loss, 1000 * typical).toPrecision(3);
  /** @param {number} seed A start that has learned stops there. */
  const points = (seed) =>
    sampled
      .map((epoch, at) => `${Math.min(epoch, needed[seed] || epochs)},${height(all[seed][at])}`)
      .filter((_, at) => at === 0 || sampled[at - 1] < (needed[seed] || epochs));
  /** @param {boolean} learned */
  const lines = (learned) =>
    [...all.keys()]
      .filter((seed) => needed[seed] > 0 === learned)
      .map((seed) => `M${points(seed).join("L")}`)
      .join("");
  return {
    extent: [
      needed.includes(0)
        ? epochs
        : Math.min(epochs, 2 ** Math.ceil(Math.log2(Math.max(8, ...needed)))),
      Number((1.3 * typical).toPrecision(1)),
    ],
    shapes: [stroke(lines(false), theme.classes[0], 0.6), stroke(lines(true), theme.positive, 0.6)],
    resultAt(x, y) {
      const at = Math.max(
        0,
        sampled.findIndex((epoch) => epoch >= x),
      );
      const distances = all.map((curve) => Math.abs(curve[at] - y));
      return distances.indexOf(Math.min(...distances));
    },
  };
}

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const [count, epochs] = ["count", "epochs"].map((name) =>
    find(element, `#starts-${name}`, HTMLSelectElement),
  );
  const [table, progress] = [
    find(element, "table", HTMLTableElement),
    find(element, "progress", HTMLProgressElement),
  ];
  for (const [name, grid] of Object.entries({ seeds: false, grid: true })) {
    find(element, `#starts-${name}`).addEventListener("click", () => {
      send({ type: "starts", count: Number(count.value), epochs: Number(epochs.value), grid });
    });
  }
  find(element, "#starts-cancel").addEventListener("click", () => send({ type: "cancel" }));
  /** @param {number} result */
  const load = (result) => element.closest(".watching") || send({ type: "load", result });

  for (const [name, charter] of Object.entries({ seeds, histogram, fan })) {
    const figure = find(element, `#starts-${name}-figure`);
    const [draw, stage] = [createFigure(figure), /** @type {HTMLElement} */ (figure.parentElement)];
    const margin = name === "seeds" ? { l: 0, r: 0, t: 4, b: 0 } : MARGIN;
    /** @type {(x: number, y: number) => {seed: number, epochs: number} | null} */
    let pick = () => null;
    const redraw = store.watch(["starts", "theme"], ({ starts, theme }) => {
      stage.closest("figure")?.toggleAttribute("hidden", !starts.needed || Boolean(starts.grid));
      if (!starts.needed || starts.grid || area.width === 0) return;
      const {
        extent,
        shapes,
        resultAt,
        names = [],
      } = charter(/** @type {Required<SweepResults>} */ (starts), theme);
      draw(
        theme,
        [area.width, area.height, ...extent],
        shapes.filter(({ path }) => path),
        () => {
          const [xaxis, yaxis] = extent.map((most) =>
            axis([0, most], { visible: name !== "seeds", nticks: 4 }),
          );
          const hasRoom = area.width / extent[0] > 21 && area.height / extent[1] > 15;
          const font = { size: 10, color: theme.paper };
          const annotations = (hasRoom ? names : []).map((it) => ({
            ...it,
            font,
            showarrow: false,
          }));
          return { layout: { ...area, margin, xaxis, yaxis, annotations } };
        },
      );
      pick = (x, y) => {
        const across = (x - margin.l) / (area.width - margin.l - margin.r);
        const up = 1 - (y - margin.t) / (area.height - margin.t - margin.b);
        const result = resultAt(Math.max(0, across) * extent[0], up * extent[1]);
        const epochs = starts.needed?.[result];
        return epochs === undefined ? null : { seed: result, epochs };
      };
    });
    const area = trackSize(stage, redraw);
    stage.addEventListener("click", ({ clientX, clientY }) => {
      const { left, top } = stage.getBoundingClientRect();
      const found = pick(clientX - left, clientY - top);
      if (found) load(found.seed);
    });
    const tooltip = createTooltip();
    trackPointer(stage, (at) => {
      const found = at && pick(at.x, at.y);
      if (!(at && found)) return tooltip.hide();
      const fate = found.epochs ? `Learned at epoch ${found.epochs}` : "Did not learn";
      tooltip.show(at, `Seed ${found.seed}`, fate);
    });
  }

  store.watch(
    ["starts", "theme"],
    ({ starts: { needed, grid, total = 1, isRunning, summary, note }, theme }) => {
      setText(find(element, "#starts-summary"), summary ?? "");
      setProse(find(element, "#starts-note"), note ?? "");
      find(element, ".empty").hidden = Boolean(needed);
      find(element, "#starts-cancel").hidden = !isRunning;
      Object.assign(progress, { hidden: !isRunning, max: total, value: needed?.length ?? 0 });
      table.hidden = !grid;
      if (!grid || !needed) return;
      table.createTHead().replaceChildren();
      table
        .createTHead()
        .insertRow()
        .append(...["Rate:", ...grid.rates].map((text) => withText("th", String(text))));
      table.tBodies[0].replaceChildren();
      grid.sizes.forEach((size, down) => {
        const row = table.tBodies[0].insertRow();
        row.append(withText("th", `${size} unit${size > 1 ? "s" : ""}`));
        grid.rates.forEach((rate, across) => {
          const first = (down * grid.rates.length + across) * grid.seeds;
          const results = needed.subarray(first, first + grid.seeds);
          const cell = row.insertCell();
          if (results.length === 0) return;
          const fraction = results.filter(Boolean).length / results.length;
          // The first start that ended as most did.
          const onclick = () =>
            load(first + results.findIndex((each) => each > 0 === fraction >= 0.5));
          const text = `${Math.round(100 * fraction)}%`;
          const button = withText("button", text, {
            onclick,
            ariaLabel: `${size} units at ${rate}: ${text}`,
          });
          button.style.background = theme.ofShade(75 * (2 * fraction - 1));
          cell.append(button);
        });
      });
    },
  );
}
