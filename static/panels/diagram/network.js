/** The diagram: a Plotly figure of edges and rings, with each unit's map laid over it. */

import { wireInspection } from "controls/inspect";
import { diagramShapes, paintMaps } from "draw/diagram";
import { find, setData, setText, trackSize } from "draw/dom";
import { placeUnits } from "draw/geometry";
import { axis, createFigure, plainText } from "draw/plot";
import { paintTiles } from "draw/tiles";

const LAYER_MS = 350;
const MOST_SPOKEN = 12;
/** On a phone, a network for pictures is as tall as this many names. */
const PICTURE_ROWS = 12;
const WEIGHTS_NOTE = "Each square shows a unit's weights, as a picture.";
const TILES_NOTE = "Colour shows a unit's weights, and grey its favourite picture.";
const ORIGINS = {
  seed: "",
  carried: "Weights were carried over.",
  edited: "Weights were set by hand.",
  imported: "Weights came from another program.",
};

/** @param {Pick<import("types").State, "network" | "layout" | "setup">} state */
function edgesNote({ network: { sizes, weights, numbers }, layout, setup }) {
  if (setup.values.numbers === "1" && layout.numberPlaces.length === 0) {
    return `The numbers do not fit. ${numbers ? "Fill the screen, or use" : "Use"} fewer units.`;
  }
  const all = sizes.slice(1).reduce((sum, size, before) => sum + size * sizes[before], 0);
  if (all === weights.length) return "";
  return `The strongest ${weights.length} of ${all.toLocaleString("en")} lines are drawn.`;
}

/**
 * The diagram, for someone who cannot see it.
 * @param {number[]} sizes
 * @param {import("frames").Data} data
 */
function inWords(sizes, { inputNames, outputNames }) {
  /** @type {(names: string[], noun: string) => string} */
  const list = (names, noun) => {
    if (names.join() === noun) return `1 ${noun}`;
    const shown = names.length > MOST_SPOKEN ? [...names.slice(0, MOST_SPOKEN), "…"] : names;
    return `${names.length} ${noun}${names.length > 1 ? "s" : ""} (${shown.join(", ")})`;
  };
  const hidden = sizes.slice(1, -1).join(", then ") || "no";
  return `${list(inputNames, "input")}; ${hidden} hidden units; ${list(outputNames, "output")}.`;
}

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const stage = find(element, ".stage");
  const figure = find(element, "#network");
  const draw = createFigure(figure);
  const canvas = find(stage, "canvas", HTMLCanvasElement);
  const [note, carried] = [find(element, "#edges-note"), find(element, "#carried-over")];
  const [legend, words] = [find(element, ".legend"), find(element, "#network-words span")];
  /** @type {import("draw/geometry").Placed} */
  let placed = { columns: [], isCurved: true };
  let labelled = { layout: {}, key: "" };
  /** A probe's values appear a layer at a time; this many layers show theirs. */
  let reached = Number.POSITIVE_INFINITY;
  let probeShown = "";
  let timer = 0;

  /** @param {import("frames").Network} network */
  function followProbe({ probe = [], sizes }) {
    if (probe.join() !== probeShown) {
      probeShown = probe.join();
      clearTimeout(timer);
      timer = 0;
      const isAnimated = probeShown && !matchMedia("(prefers-reduced-motion)").matches;
      reached = isAnimated ? 1 : Number.POSITIVE_INFINITY;
    }
    if (!probeShown || timer || reached >= sizes.length) return;
    timer = setTimeout(() => {
      [reached, timer] = [reached + 1, 0];
      redraw();
    }, LAYER_MS);
  }

  store.watch(["data"], ({ data }) => {
    const lists = [data.inputNames, data.outputNames].map((names) => names.length);
    const names = data.isPictures ? PICTURE_ROWS : Math.max(...lists);
    element.style.setProperty("--names", String(names));
  });
  const placeAgain = store.watch(["layout"], ({ layout }) => {
    placed = placeUnits(layout, area);
    store.update({ placed });
  });
  const redraw = store.watch(
    ["network", "maps", "tiles", "data", "layout", "setup", "theme"],
    ({ network, maps, tiles, data, layout, setup, theme }) => {
      const { width, height } = area;
      if (width === 0) return;
      followProbe(network);
      const shapes = diagramShapes(network, placed, layout.lineWidths, reached, theme);
      // Only the labels need a full redraw, and hidden layers' sizes do not move them.
      if (layout !== labelled.layout) labelled = { layout, key: JSON.stringify(layout.labels) };
      draw(theme, [width, height, layout.width, layout.height, labelled.key], shapes, () => ({
        layout: {
          width,
          height,
          margin: { l: 0, r: 0, t: 0, b: 0 },
          xaxis: axis([0, width], { visible: false }),
          yaxis: axis([height, 0], { visible: false }),
          annotations: layout.labels.map(({ text, x, y, anchor, size }) => ({
            text: plainText(text),
            x: (x * width) / layout.width,
            y: (y * height) / layout.height,
            xanchor: anchor,
            font: { size },
            showarrow: false,
          })),
        },
      }));
      if (tiles.sizes) paintTiles(canvas, area, { tiles, layout, network, theme }, placed.columns);
      else paintMaps(canvas, area, { data, maps, network, theme }, placed.columns, reached);
      if (figure.dataset.layerSizes !== network.sizes.join()) {
        figure.dataset.layerSizes = network.sizes.join();
        stage.ariaLabel = `A network with layers of ${network.sizes.join(", ")} units`;
      }
      setText(words, inWords(network.sizes, data));
      const naming = layout.hasInputNames
        ? ""
        : ` Point at one of the ${network.sizes[0]} inputs for its name.`;
      const ofTiles = tiles.chosen?.length ? TILES_NOTE : WEIGHTS_NOTE;
      const usual = data.isPictures ? ofTiles : edgesNote({ network, layout, setup }) + naming;
      setText(note, network.lineNote ?? usual);
      setData(legend, "means", network.lineMeans ?? "weight");
    },
  );
  function measure() {
    if (area.width > 0) send({ type: "measure", width: area.width, height: area.height || 1 });
    placeAgain();
    redraw();
  }
  const area = trackSize(stage, measure);
  measure();
  wireInspection(stage, store, send, () => placed);

  store.watch(["progress"], ({ progress }) => {
    carried.toggleAttribute("hidden", progress.origin === "seed");
    setText(find(carried, "span"), ORIGINS[progress.origin]);
  });
  find(carried, "button").addEventListener("click", () => {
    send({ type: "reset", to_seed: true });
    send({ type: "play" });
  });

  const oldShape = find(element, "#old-shape");
  store.watch(["timeline"], ({ timeline: { oldLayers = null } }) => {
    oldShape.hidden = oldLayers === null;
    oldShape.dataset.layers = oldLayers ?? "";
  });
  find(oldShape, "button").addEventListener("click", () => {
    send({ type: "set", values: { hidden: oldShape.dataset.layers } });
    stage.focus({ preventScroll: true }); // This button is about to go.
  });
  find(element, "#open-matrices").addEventListener("click", () => {
    store.update({ openLayer: { layer: 0 } });
  });
}
