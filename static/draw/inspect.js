/**
 * Pointing at the diagram: exact values, a unit's map large, and picking a part to edit.
 *
 * @import { Data, Network, Send, Store } from "types"
 * @import { Pointer } from "draw/dom"
 * @import { Unit } from "draw/geometry"
 *
 * @typedef {object} Part
 * @property {string} name
 * @property {string} value
 * @property {string} path Its outline.
 * @property {{layer: number, unit: number, source?: number}} [place] As commands name it.
 * @property {Unit} [unit]
 * @property {boolean} [isOn] For a hidden unit.
 */

import { find, trackPointer } from "draw/dom";
import { distanceToEdge, edgePath, placeEdges, unitPath } from "draw/geometry";
import { paintShades } from "draw/pixels";
import { createTooltip } from "draw/tooltip";

const REACH = 7;

/** @param {number} value */
const exact = (value) => value.toPrecision(6).replace("-", "−");

/**
 * @param {Network} network
 * @param {Unit[][]} units
 * @param {Data} data
 * @param {{x: number, y: number}} point
 * @returns {Part | null}
 */
function partAt(network, units, { inputNames, outputNames }, point) {
  /** @param {Unit} unit */
  const nameOf = ({ layer, index }) => {
    if (layer === 0) return `input ${inputNames[index]}`;
    if (layer < units.length - 1) return `layer ${layer} unit ${index + 1}`;
    return outputNames.length > 1 ? `output ${outputNames[index]}` : "the output";
  };

  const all = units.flat();
  const at = all.findIndex(
    ({ x, y, half, ring }) => Math.max(Math.abs(point.x - x), Math.abs(point.y - y)) <= half + ring,
  );
  if (at >= 0) {
    const unit = all[at];
    const path = unitPath(unit, unit.ring + 1);
    if (unit.layer === 0) return { name: `Input ${inputNames[at]}`, value: "", path, unit };
    const place = { layer: unit.layer - 1, unit: unit.index };
    const isOff = network.off.some(
      ([layer, index]) => layer === place.layer && index === place.unit,
    );
    const value = exact(network.biases[at - network.sizes[0]]);
    const isOn = unit.layer < units.length - 1 ? !isOff : undefined;
    return { name: `Bias of ${nameOf(unit)}`, value, path, place, unit, isOn };
  }

  const edges = placeEdges(network, units);
  const distances = edges.map((edge) => distanceToEdge(edge, point));
  const nearest = Math.min(...distances);
  if (nearest > REACH) return null;
  const edge = edges[distances.indexOf(nearest)];
  return {
    name: `Weight from ${nameOf(edge.from)} to ${nameOf(edge.to)}`,
    value: exact(edge.weight),
    path: edgePath(edge),
    place: { layer: edge.from.layer, unit: edge.to.index, source: edge.from.index },
  };
}

/**
 * @param {HTMLElement} stage
 * @param {Store} store
 * @param {Send} send
 * @param {() => Unit[][]} currentUnits
 */
export function wireInspection(stage, store, send, currentUnits) {
  const highlight = find(stage, ".highlight path", SVGPathElement);
  const picture = document.createElement("canvas");
  const tooltip = createTooltip(picture);
  /** @type {Pointer | null} */
  let pointer = null;
  let [isClick, askedFor] = [false, ""];
  store.update({ focus: { unit: null }, picked: null });

  /** @type {("network" | "data" | "focus" | "picked" | "study" | "tab" | "theme")[]} */
  const needs = ["network", "data", "focus", "picked", "study", "tab", "theme"];
  const inspectAgain = store.watch(needs, ({ network, data, focus, picked, study, tab, theme }) => {
    const part = picked?.part ?? (pointer && partAt(network, currentUnits(), data, pointer));
    const path = part?.path ?? "";
    if (highlight.getAttribute("d") !== path) highlight.setAttribute("d", path);
    const canEdit = !(tab.watching || tab.isRecording);
    stage.classList.toggle("pointing", Boolean(part?.place && canEdit));
    if (isClick && pointer && part?.place && canEdit) {
      const { layer, unit, source } = part.place;
      if (study.tab === "steps")
        send({ type: "look", target: [layer, unit, ...(source === undefined ? [] : [source])] });
      else if (!stage.closest('[data-hides~="weights"]'))
        store.update({ picked: { part, at: pointer } });
    }
    isClick = false;

    const unit = part?.unit && !picked ? [part.unit.layer, part.unit.index] : [];
    if (unit.join() !== askedFor && !tab.watching) send({ type: "look", unit });
    askedFor = unit.join();
    if (!pointer || !part || picked) return tooltip.hide();
    picture.hidden = focus.unit?.join() !== askedFor;
    if (!picture.hidden && focus.shades && focus.side)
      paintShades(picture, focus.shades, focus.side, theme);
    tooltip.show(pointer, part.name, part.value);
  });

  trackPointer(stage, (at) => {
    pointer = at;
    inspectAgain();
  });
  // A finger's first tap stands in for hovering, and its second edits.
  let lastTapped = "";
  stage.addEventListener("click", (event) => {
    const isRepeat = lastTapped === highlight.getAttribute("d");
    isClick = /** @type {PointerEvent} */ (event).pointerType !== "touch" || isRepeat;
    lastTapped = highlight.getAttribute("d") ?? "";
    inspectAgain();
  });
}
