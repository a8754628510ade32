/**
 * Going over the diagram, by pointer or by key: exact values, a unit's map large, and picking a part.
 *
 * @import { Send, Store } from "types"
 * @import { Pointer } from "draw/dom"
 * @import { Placed } from "draw/geometry"
 */

import { ARROWS, find, setText, trackPointer } from "draw/dom";
import { partAt, partUnder } from "draw/parts";
import { paintGreys, paintShades } from "draw/pixels";
import { createTooltip } from "draw/tooltip";

/**
 * In Step by step, the stage of the present phase that is about this layer of weights.
 * @param {import("frames").Study} study
 * @param {number} layer
 */
function stageAbout({ stages = [], stage = 0 }, layer) {
  const now = stages[stage]?.[0];
  if (now === "update") return stage;
  const wanted = now === "backward" ? now : "forward";
  return Math.max(
    0,
    stages.findIndex(([phase, column]) => phase === wanted && column === layer + 1),
  );
}

/**
 * @param {HTMLElement} stage
 * @param {Store} store
 * @param {Send} send
 * @param {() => Placed} placed
 */
export function wireInspection(stage, store, send, placed) {
  const [highlight, voice] = [
    find(stage, ".highlight path", SVGPathElement),
    find(stage, ".spoken"),
  ];
  const picture = document.createElement("canvas");
  const tooltip = createTooltip(picture);
  /** @type {Pointer | null} */
  let pointer = null;
  /** @type {import("draw/parts").Cursor | null} */
  let cursor = null;
  let [isClick, isKeyed, isStepping, askedFor] = [false, false, false, ""];
  store.update({ focus: { unit: null }, picked: null });

  /** @param {import("draw/parts").Diagram} diagram */
  function locate(diagram) {
    if (!cursor) return { part: pointer && partAt(diagram, pointer), at: pointer };
    const { part, unit } = partUnder(diagram, cursor);
    const { left, top } = stage.getBoundingClientRect();
    const [x, y] = [unit.right, unit.y];
    return { part, at: { x, y, pageX: left + scrollX + x, pageY: top + scrollY + y } };
  }

  /** @type {("network" | "data" | "focus" | "picked" | "study" | "tab" | "theme")[]} */
  const needs = ["network", "data", "focus", "picked", "study", "tab", "theme"];
  const inspectAgain = store.watch(needs, ({ network, data, focus, picked, study, tab, theme }) => {
    const { part, at } = picked ?? locate({ network, data, ...placed() });
    const path = part?.path ?? "";
    if (highlight.getAttribute("d") !== path) highlight.setAttribute("d", path);
    isStepping = study.tab === "steps";
    const canEdit = !(tab.watching || tab.isRecording);
    stage.classList.toggle("pointing", Boolean(part?.place && canEdit));
    if (isClick && at && part?.place && canEdit) {
      const { layer, unit, source } = part.place;
      const target = [layer, unit, ...(source === undefined ? [] : [source])];
      if (isStepping) send({ type: "look", target, stage: stageAbout(study, layer) });
      else if (!stage.closest('[data-hides~="weights"]')) store.update({ picked: { part, at } });
    }
    if (isKeyed && part) setText(voice, `${part.name} ${part.value}`);
    [isClick, isKeyed] = [false, false];

    const unit = part?.unit && !picked ? [part.unit.column, part.unit.index] : [];
    if (unit.join() !== askedFor && !tab.watching) send({ type: "look", unit });
    askedFor = unit.join();
    if (!at || !part || picked) return tooltip.hide();
    picture.hidden = focus.unit?.join() !== askedFor;
    if (!picture.hidden && focus.shades && focus.side) {
      paintShades(picture, focus.shades, focus.side, theme);
    }
    if (!picture.hidden && focus.greys && focus.side) paintGreys(picture, focus.greys, focus.side);
    picture.style.imageRendering = data.isPictures ? "pixelated" : "";
    tooltip.show(at, part.name, part.value);
  });

  trackPointer(stage, (at) => {
    [pointer, cursor] = [at, null];
    inspectAgain();
  });
  // A finger's first tap stands in for hovering, and its second edits.
  let lastTapped = "";
  stage.addEventListener("click", (event) => {
    const isRepeat = isStepping || lastTapped === highlight.getAttribute("d");
    isClick = /** @type {PointerEvent} */ (event).pointerType !== "touch" || isRepeat;
    lastTapped = highlight.getAttribute("d") ?? "";
    inspectAgain();
  });

  stage.addEventListener("keydown", (event) => {
    const [across, down] = ARROWS[event.key] ?? [];
    if (event.key === "Enter") isClick = cursor !== null;
    else if (event.key === "Escape" || event.key === "Tab") cursor = null;
    else if (across === undefined) return;
    else if (!cursor) cursor = { column: 0, index: 0, line: -1 };
    else if (event.shiftKey && down) cursor.line += down;
    else cursor = { column: cursor.column + across, index: cursor.index + down, line: -1 };
    if (event.key !== "Tab") event.preventDefault();
    isKeyed = true;
    inspectAgain();
  });
}
