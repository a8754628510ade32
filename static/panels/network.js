/** The diagram: a Plotly figure of edges and rings, with each unit's map laid over it. */

/** @import { Unit } from "draw/geometry" */

import { wireInspection } from "controls/inspect";
import { diagramShapes, paintMaps } from "draw/diagram";
import { find, setData, setText, trackSize } from "draw/dom";
import { MOST_NAMED_BELOW, placeUnits, unitPath } from "draw/geometry";
import { nameLabels, nameMargins } from "draw/names";
import { axis, createFigure } from "draw/plot";

const LAYER_MS = 350;
const MOST_SPOKEN = 12;
const ORIGINS = {
  seed: "",
  carried: "Weights were carried over.",
  edited: "Weights were set by hand.",
};

/** @param {import("types").Network} network */
function edgesNote({ sizes, weights }) {
  const all = sizes.slice(1).reduce((sum, size, before) => sum + size * sizes[before], 0);
  if (all === weights.length) return "";
  return `Showing each layer's strongest edges: ${weights.length} of ${all.toLocaleString("en")}.`;
}

/**
 * The diagram, for someone who cannot see it.
 * @param {number[]} sizes
 * @param {import("types").Data} data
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
  const [means, words] = [find(element, "#line-means"), find(element, "#network-words span")];
  /** @type {Unit[][]} */
  let units = [];
  /** A probe's values appear a layer at a time; this many layers show theirs. */
  let reached = Number.POSITIVE_INFINITY;
  let probeShown = "";
  let timer = 0;

  /** @param {import("types").Network} network */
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

  const measure = store.watch(["data", "theme"], ({ data, theme }) => {
    stage.style.setProperty(
      "--names",
      String(Math.max(data.inputNames.length, data.outputNames.length)),
    );
    store.update({ margins: nameMargins(data, area, theme.font) });
  });
  const redraw = store.watch(
    ["network", "maps", "data", "margins", "theme"],
    ({ network, maps, data, margins, theme }) => {
      const { width, height } = area;
      followProbe(network);
      units = placeUnits(network.sizes, area, margins);
      // Only the labels need a full redraw, and hidden layers' sizes do not move them.
      draw(theme, [units.length, margins], diagramShapes(network, units, reached, theme), () => ({
        layout: {
          width,
          height,
          margin: { l: 0, r: 0, t: 0, b: 0 },
          xaxis: axis([0, width], { visible: false }),
          yaxis: axis([height, 0], { visible: false }),
          annotations: nameLabels(units, data, margins),
        },
      }));
      paintMaps(canvas, area, { data, maps, network, theme }, units, reached);
      if (figure.dataset.layerSizes !== network.sizes.join()) {
        figure.dataset.layerSizes = network.sizes.join();
        stage.ariaLabel = `A network with layers of ${network.sizes.join(", ")} units`;
      }
      setText(words, inWords(network.sizes, data));
      const isUnnamed = margins[0].files === 0 && network.sizes[0] > MOST_NAMED_BELOW;
      const naming = isUnnamed
        ? ` Point at one of the ${network.sizes[0]} inputs for its name.`
        : "";
      setText(note, network.lineNote ?? edgesNote(network) + naming);
      setText(means, network.lineMeans ?? "weight");
      setData(means, "means", network.lineMeans ?? "weight");
    },
  );
  const area = trackSize(stage, measure);
  wireInspection(stage, store, send, () => units);

  const blamed = find(stage, ".blamed", SVGPathElement);
  store.watch(["progress", "network"], ({ progress }) => {
    const evidence = (progress.hint?.units ?? []).flatMap(
      ([layer, index]) => units[layer + 1]?.[index] ?? [],
    );
    const path = evidence.map((unit) => unitPath(unit, unit.ring + 2)).join("");
    if (blamed.getAttribute("d") !== path) blamed.setAttribute("d", path);
    carried.toggleAttribute("hidden", progress.origin === "seed");
    setText(find(carried, "span"), ORIGINS[progress.origin]);
  });
  find(carried, "button").addEventListener("click", () => {
    send({ type: "reset" });
    send({ type: "play" });
  });
  find(element, "#open-matrices").addEventListener("click", () => {
    store.update({ openLayer: { layer: 0 } });
  });
}
