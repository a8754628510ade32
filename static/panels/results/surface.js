/** The decision surface: the network's answer at every input, under the points. */

import { wirePen } from "controls/pen";
import { ARROWS, find, setText, trackSize } from "draw/dom";
import { paintShades } from "draw/pixels";
import { axis, createFigure, fitted, plainText, stroke } from "draw/plot";
import { placeRows, pointsTrace, ROLES } from "draw/points";

const MARGIN = { l: 32, r: 6, t: 6, b: 32 };
const KEY_STEPS = 20;
const SNAP_PIXELS = { table: 16, points: 6 };

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  let { margin, font } = fitted({ height: 0 }, MARGIN);
  const [stage, marker] = [find(element, ".stage"), find(element, ".marker:not(.keyed)")];
  const canvas = find(stage, "canvas", HTMLCanvasElement);
  const draw = createFigure(find(element, "#surface"));
  /** @type {ReturnType<typeof placeRows>} */
  let rows = [];
  /** @type {import("frames").Data} */
  let shown;
  const side = () => area.width - margin.l - margin.r;

  const redraw = store.watch(["data", "maps", "setup", "theme"], ({ data, maps, setup, theme }) => {
    shown = data;
    canvas.hidden = !maps.surface;
    if (maps.surface && maps.surfaceSide) {
      paintShades(canvas, maps.surface, maps.surfaceSide, theme, maps.winners);
    }
    if (!data.hasSurface || area.width === 0) return;
    const [low, high] = data.view;
    const line = Array.from(maps.line ?? [], (y, at) => [(at + 0.5) / (maps.line?.length ?? 1), y]);
    const path = `M${line.map(([x, y]) => `${low + x * (high - low)},${y.toFixed(4)}`).join("L")}`;
    const { test, shows } = setup.values;
    draw(
      theme,
      [area.width, data, test, shows],
      maps.line ? [stroke(path, theme.ink, 2)] : [],
      () => {
        rows = placeRows(data, Number(shows) - 1).filter(
          ({ role }) => role !== ROLES.test || test === "1" || data.isTruthTable,
        );
        /** @type {(name: string, range: number[], ticks: number[]) => ReturnType<typeof axis>} */
        const named = (name, range, tickvals) =>
          axis(range, {
            tickvals,
            ticks: "outside",
            ticklen: 3,
            ticklabeloverflow: "allow",
            tickcolor: theme.line,
            showgrid: Boolean(maps.line),
            gridcolor: theme.line,
            title: { text: plainText(name), standoff: 2, font: { size: font.size + 2 } },
          });
        const [xaxis, up] = data.axes.map((input) => ({
          ...named(
            data.rawNames[input],
            data.view,
            data.table?.axisTicks[input].places ?? data.ticks,
          ),
          ticktext: data.table?.axisTicks[input].texts,
        }));
        const [least, most] = data.outputRange;
        const yaxis = maps.line
          ? named("output", [least - 0.3 * most, 1.3 * most], [least, 0, most])
          : up;
        const isWide = !data.table && yaxis.tickvals?.some((tick) => String(tick).length > 3);
        yaxis.tickangle = isWide ? -90 : "auto";
        return {
          layout: { ...area, margin, font, xaxis, yaxis },
          traces: [pointsTrace(data, rows, theme, side())],
        };
      },
    );
  });
  const area = trackSize(stage, () => {
    fit();
    redraw();
    moveMarker();
  });
  function fit() {
    ({ margin, font } = fitted(area, MARGIN));
    const width = `calc(100% - ${margin.l + margin.r}px)`;
    Object.assign(canvas.style, { left: `${margin.l}px`, top: `${margin.t}px`, width });
  }
  fit();

  const moveMarker = store.watch(["network", "data"], ({ network: { probe }, data }) => {
    marker.toggleAttribute("hidden", !probe || probe.length < 2);
    if (!probe) return;
    marker.classList.toggle("large", data.isTruthTable);
    const [x, y] = data.axes.map(
      (input) => (probe[input] - data.view[0]) / (data.view[1] - data.view[0]),
    );
    marker.style.translate = `${margin.l + x * side()}px ${margin.t + (1 - y) * side()}px`;
  });

  /** @param {number[]} fractions Of the surface's width and height, from the bottom left. */
  const valuesAt = (fractions) =>
    fractions.map((share) => shown.view[0] + share * (shown.view[1] - shown.view[0]));

  /** The inputs under the pointer, if it is over the surface. @param {MouseEvent} event */
  function placeOf({ clientX, clientY }) {
    const { left, top } = stage.getBoundingClientRect();
    const fractions = [
      (clientX - left - margin.l) / side(),
      1 - (clientY - top - margin.t) / side(),
    ];
    if (fractions.some((share) => share < 0 || share > 1)) return null;
    return valuesAt(fractions);
  }

  /** @param {number[]} place */
  function follow(place) {
    const pixel = (shown.view[1] - shown.view[0]) / side();
    const reach = pixel * (shown.isTruthTable ? SNAP_PIXELS.table : SNAP_PIXELS.points);
    /** @param {(typeof rows)[0]} row */
    const distance = ({ x, y }) =>
      Math.hypot(x - place[0], shown.rest.length > 1 ? y - place[1] : 0);
    const [nearest] = rows
      .filter((row) => distance(row) < reach)
      .sort((a, b) => distance(a) - distance(b));
    const [across, up] = place.map((value) => Math.round(value * 100) / 100);
    const probe = nearest?.values ?? shown.rest.with(shown.axes[1], up).with(shown.axes[0], across);
    send({ type: "look", probe });
  }

  const pen = wirePen(element, stage, store, send, placeOf);
  const canSteer = () => !element.closest(".watching");
  stage.addEventListener("click", (event) => {
    const place = placeOf(event);
    if (place && !pen.isDrawing() && canSteer()) follow(place);
  });

  const keyed = find(element, ".keyed");
  let steps = [KEY_STEPS / 2, KEY_STEPS / 2];
  stage.addEventListener("blur", () => keyed.toggleAttribute("hidden", true));
  stage.addEventListener("keydown", (event) => {
    const move = ARROWS[event.key] ?? [0, 0];
    if (!((event.key in ARROWS || event.key === "Enter") && canSteer())) return;
    event.preventDefault();
    steps = steps.map((step, at) => Math.max(0, Math.min(KEY_STEPS, step + move[at])));
    const [across, down] = steps.map((step) => step / KEY_STEPS);
    keyed.style.translate = `${margin.l + across * side()}px ${margin.t + down * side()}px`;
    keyed.hidden = false;
    if (event.key === "Enter")
      (pen.isDrawing() ? pen.drawAt : follow)(valuesAt([across, 1 - down]));
  });

  const axes = [...find(element, ".slice").querySelectorAll("select")];
  const output = find(element, "#shows", HTMLSelectElement);
  axes.forEach((select, at) => {
    select.addEventListener("change", () => {
      const other = axes[1 - at];
      if (other.selectedIndex === select.selectedIndex) other.selectedIndex = shown.axes[at];
      send({ type: "set", values: { slice: axes.map((each) => each.selectedIndex + 1) } });
    });
  });
  output.addEventListener("change", () =>
    send({ type: "set", values: { shows: output.selectedIndex + 1 } }),
  );

  store.watch(["data", "setup"], ({ data, setup }) => {
    /** @type {(select: HTMLSelectElement, names: string[], chosen: number) => void} */
    const offer = (select, names, chosen) => {
      select.replaceChildren(...names.map((name) => new Option(name)));
      select.selectedIndex = Math.min(chosen, names.length - 1);
    };
    const { rawNames, outputNames, task, rest } = data;
    element.hidden = !data.hasSurface;
    const note = data.hasSurface ? "Its answer for every input" : "Its answer for each row";
    setText(find(document, "#result-note"), data.isPictures ? "" : note);
    for (const [at, select] of axes.entries()) offer(select, rawNames, data.axes[at]);
    offer(output, outputNames, Number(setup.values.shows) - 1);
    find(element, ".slice").hidden = rawNames.length <= 2;
    find(element, ".shows").hidden = task !== "binary" || outputNames.length === 1;
    const held = rawNames.map((name, input) => `${name} = ${Number(rest[input].toFixed(2))}`);
    setText(
      find(element, ".held"),
      `at ${held.filter((_, input) => !data.axes.includes(input)).join(", ")}`,
    );

    find(element, '[data-control="test"]').hidden =
      data.isTruthTable || !data.roles.includes(ROLES.test);
    find(element, '[data-control="discrete"]').hidden = rawNames.length === 1;
    find(element, ".legend").hidden = task === "multiclass" || rawNames.length === 1;
    const [least, most] = data.outputRange;
    element.querySelectorAll(".scale span").forEach((tick, at) => {
      setText(tick, String(least + (at * (most - least)) / 2).replace("-", "−"));
    });
  });
}
