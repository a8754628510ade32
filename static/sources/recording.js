/** @import { Command, State, Store } from "types" */

import { readFrame } from "sources/frame";

const WHOLE_MS = 7000;

/**
 * Of the layouts that were recorded, the one that has to be stretched the least.
 * @param {Record<string, any>} parts
 * @param {{width: number, height: number}} area
 * @returns {State["layout"]}
 */
export function nearestLayout(parts, area) {
  /** @type {(layout: State["layout"]) => number} */
  const stretch = ({ width, height }) =>
    Math.abs(Math.log(width / area.width)) + Math.abs(Math.log(height / area.height));
  const layouts = Object.entries(parts).filter(([name]) => name.startsWith("layout"));
  return layouts.map(([, part]) => part).sort((a, b) => stretch(a) - stretch(b))[0];
}

/**
 * The recorded source: it plays frames, and answers the few commands that need no server.
 * @param {Store} store
 * @param {ArrayBuffer} bytes What holds throughout, and then each frame.
 * @param {number[]} ends Where each of those ends.
 */
export function replay(store, bytes, ends) {
  const [fixed, ...frames] = ends.map((end, at) => readFrame(bytes.slice(ends[at - 1] ?? 0, end)));
  for (const [at, frame] of frames.entries()) frames[at] = { ...frames[at - 1], ...frame };
  const last = frames.length - 1;
  let [place, isPlaying, tickedAt] = [0, false, 0];
  /** @type {number[]} */
  let unit = [];
  let area = { width: 1, height: 1 };

  const layout = () => nearestLayout(frames[Math.floor(place)], area);

  /** A unit's map, which is the small one, since only a server can draw it finer. */
  function focus() {
    const { data, maps } = /** @type {State} */ (frames[Math.floor(place)]);
    const [column, index] = unit;
    const [side, all] = column ? [maps.side, maps.units] : [data.inputSide, data.inputMaps];
    const before = maps.sizes.slice(1, column).reduce((sum, size) => sum + size, index);
    const shades = all.subarray(before * side ** 2, (before + 1) * side ** 2);
    return shades.length > 0 ? { unit, side, shades } : { unit: null };
  }

  /**
   * @param {number} to
   * @param {boolean} plays
   */
  function go(to, plays) {
    place = Math.max(0, Math.min(last, to));
    isPlaying = plays && place < last;
    const at = Math.floor(place);
    const timeline = { marks: [], at: at < last ? frames[at].progress.epoch : null };
    store.update({ ...frames[at], timeline, focus: focus(), layout: layout() });
    store.update({ replay: { at, last, isPlaying } });
  }

  /** @param {Command} command */
  function send(command) {
    if (command.type === "play") {
      tickedAt = performance.now();
      go(place < last ? place : 0, true);
    } else if (command.type === "pause") go(place, false);
    else if (command.type === "seek") go(Number(command.frame), false);
    else if (command.type === "rewind") {
      const gaps = frames.map(({ progress }) => Math.abs(progress.epoch - Number(command.epoch)));
      go(gaps.indexOf(Math.min(...gaps)), false);
    } else if (command.type === "measure") {
      area = { width: Number(command.width), height: Number(command.height) };
      store.update({ layout: layout() });
    } else if (Array.isArray(command.unit)) {
      unit = command.unit;
      store.update({ focus: focus() });
    }
  }

  /** @param {number} now */
  function tick(now) {
    // A hidden tab gets no ticks, and should not skip ahead for it.
    if (isPlaying) go(place + (Math.min(100, Math.max(0, now - tickedAt)) * last) / WHOLE_MS, true);
    tickedAt = now;
  }

  const tab = { address: "", reach: /** @type {const} */ ("anyone"), isRecording: true };
  store.update({ ...fixed, tab, study: { tab: "loss" }, connection: "online", settled: true });
  if (matchMedia("(prefers-reduced-motion)").matches) go(last, false);
  else send({ type: "play" });
  return { send, tick };
}
