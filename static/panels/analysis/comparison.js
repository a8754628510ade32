/** A comparison: every contender's loss on one chart, over their surfaces and scores. */

/** @import { Contender } from "frames" */
/** @import { Curve } from "types" */

import { fillRows, withText } from "draw/cells";
import { find, setText, trackSize } from "draw/dom";
import { lossChart, NO_LOSS } from "draw/loss-chart";
import { createFigure, fitted, stroke } from "draw/plot";
import { paintPoints, paintThumbnail } from "draw/thumbnail";
import { readPackets } from "sources/frame";

const MARGIN = { l: 44, r: 96, t: 10, b: 22 };

/**
 * Move names apart, keeping their order, until none overlap and all are within the chart.
 * @param {number[]} wanted Their places from the top.
 * @param {number} gap
 * @param {number} bottom
 */
function spaced(wanted, gap, bottom) {
  const order = [...wanted.keys()].sort((a, b) => wanted[a] - wanted[b]);
  const places = [...wanted];
  let edge = -gap / 2;
  for (const at of order) edge = places[at] = Math.max(places[at], edge + gap);
  edge = bottom + gap;
  for (const at of order.reverse()) edge = places[at] = Math.min(places[at], edge - gap);
  return places;
}

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const [stage, names] = [find(element, ".stage"), find(element, ".curve-names")];
  const [cards, template] = [
    find(element, ".contenders"),
    find(element, "template", HTMLTemplateElement),
  ];
  const draw = createFigure(find(element, "#comparison-curves"));
  find(element, "#compare-end").addEventListener("click", () => {
    send({ type: "set", values: { compare: "" } });
  });

  store.watch(
    ["compared", "theme"],
    ({ compared: { contenders = [], label, heads = [] }, theme }) => {
      const hadFocus = element.contains(document.activeElement);
      element.hidden = contenders.length === 0;
      element.closest(".screen")?.classList.toggle("is-comparing", !element.hidden);
      if (element.hidden && element.matches(".filling")) find(element, ".fill-screen").click();
      if (element.hidden && hadFocus) find(document, "#play").focus({ preventScroll: true });
      setText(find(element, "h2"), `Comparing: ${label}`);
      names.replaceChildren(...contenders.map(({ name }) => withText("span", name)));
      cards.replaceChildren(...contenders.map(() => template.content.cloneNode(true)));
      cards.style.setProperty("--count", String(contenders.length));
      cards.style.setProperty("--in-a-row", String(contenders.length > 4 ? 3 : contenders.length));
      contenders.forEach(({ name, canTrain, points }, at) => {
        const card = find(cards, `.contender:nth-child(${at + 1})`);
        const label = find(names, `:nth-child(${at + 1})`);
        for (const each of [card, label]) each.style.setProperty("--colour", theme.series[at]);
        label.hidden = !canTrain;
        setText(find(card, "h3"), name);
        const table = find(card, "table", HTMLTableElement);
        if (canTrain) fillRows(table.createTHead(), [heads], "th");
        paintPoints(find(card, "canvas + canvas", HTMLCanvasElement), points, theme);
        Object.assign(find(card, "button"), {
          ariaLabel: `Carry on with ${name}`,
          hidden: !canTrain,
          onclick: () => send({ type: "carry-on", contender: at }),
        });
      });
    },
  );

  store.watch(["compared", "surfaces", "theme"], ({ compared, surfaces, theme }) => {
    const parts = readPackets(surfaces.packets);
    [...cards.children].forEach((card, at) => {
      const canvas = find(card, "canvas", HTMLCanvasElement);
      paintThumbnail(canvas, parts[`surface ${at}`] ?? {}, compared.outputRange ?? [], theme);
      find(card, ".thumbnail").toggleAttribute("hidden", canvas.hidden === true);
    });
  });

  /** @type {(Curve | undefined)[]} */
  let curves = [];
  store.watch(["compared", "comparison", "theme"], ({ compared, comparison }) => {
    const [parts, contenders] = [readPackets(comparison.packets), compared.contenders ?? []];
    curves = contenders.map((_, at) => parts[`curve ${at}`]);
    contenders.forEach(({ remark }, at) => {
      /** @type {Contender | undefined} */
      const now = parts[`contender ${at}`];
      const card = cards.children[at];
      fillRows(find(card, "table", HTMLTableElement).tBodies[0], now?.scores ?? [], "td");
      setText(find(card, "p"), [remark, now?.status].filter(Boolean).join("\n"));
    });
    redraw();
  });

  const redraw = store.watch(["setup", "theme"], ({ setup, theme }) => {
    const drawn = curves.filter((each) => each !== undefined);
    if (area.width === 0 || element.hidden) return;
    const { margin, font } = fitted(area, MARGIN);
    const plain = drawn.map(({ epoch, width, mean, test }) => ({
      epoch,
      width,
      mean,
      test,
      firstRight: null,
    }));
    const chart = lossChart(plain, setup.values.log === "1", "large");
    const shapes = curves.flatMap((curve, at) =>
      [curve?.test, curve?.mean].flatMap((losses, isTraining) => {
        const corners =
          curve && losses ? chart.points(losses, curve, isTraining ? -1 : NO_LOSS) : [];
        const line = stroke(`M${corners.join("L")}`, theme.series[at], isTraining ? 2.25 : 1);
        return corners.length > 0 ? [line] : [];
      }),
    );
    find(element, "#comparison-key").toggleAttribute("hidden", !drawn.some(({ test }) => test));
    draw(theme, [area.width, area.height, chart.lastEpoch, chart.range.join()], shapes, () => ({
      layout: { ...area, font, margin: { ...margin, pad: 4 }, ...chart.axes(theme) },
    }));

    const [across, up] = [area.width - margin.l - margin.r, area.height - margin.t - margin.b];
    const ends = drawn.map(({ mean }) => margin.t + up * (1 - chart.heightOf(mean.at(-1) ?? 0)));
    const tops = spaced(ends, 1.5 * font.size, margin.t + up - font.size / 2);
    const left =
      margin.l + (across * Math.max(0, ...drawn.map(({ epoch }) => epoch))) / chart.lastEpoch;
    Object.assign(names.style, { fontSize: `${font.size + 1}px`, width: `${margin.r - 8}px` });
    /** @type {NodeListOf<HTMLElement>} */
    const labels = names.querySelectorAll(":not([hidden])");
    labels.forEach((label, at) => {
      label.style.translate = `${Math.round(left + 6)}px calc(${Math.round(tops[at])}px - 50%)`;
    });
  });
  const area = trackSize(stage, redraw);
}
