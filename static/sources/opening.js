/**
 * While Python loads, this stands in for it. It keeps every message for the real session and, if
 * the page has opened the site's usual address, plays a recording of what that session would send.
 * A command stops the recording, so that it is later carried out at the epoch that was on screen.
 */

import { readFrame } from "sources/frame";
import { nearestLayout } from "sources/recording";

/** These change nothing in the run. Following an input or opening a tab does need Python. */
const QUIET = ["measure", "look", "discard"];
const LONGEST_TICK_MS = 100;

/**
 * @param {{address: string, framesPerSecond: number, ends: number[], bytes: Uint8Array} | null} recording
 * @param {(parts: Record<string, any>) => void} show
 * @param {() => void} onWaiting Something that was asked for has to wait for Python.
 */
export function standIn(recording, show, onWaiting) {
  /** @type {Record<"played" | "waiting", (string | ArrayBuffer)[]>} */
  const messages = { played: [], waiting: [] };
  let [isShown, isOver] = [false, false];
  let [owed, next, epoch, playedMs, tickedAt] = [0, 0, 0, 0, 0];
  /** @type {{width: number, height: number}} */
  let area = { width: 1, height: 1 };

  const { ends = [0], bytes = new Uint8Array(), framesPerSecond = 0 } = recording ?? {};
  /** @param {number} at */
  const chunk = (at) => readFrame(bytes.slice(ends[at - 1] ?? 0, ends[at]).buffer);
  const layouts = chunk(0);

  /** @param {number} last All that has changed up to this frame. */
  function framesUpTo(last) {
    /** @type {Record<string, any>} */
    const parts = {};
    while (next <= last && next + 1 < ends.length) Object.assign(parts, chunk(++next));
    epoch = parts.progress?.epoch ?? epoch;
    return parts;
  }

  /** @param {number} now */
  function tick(now) {
    if (isOver || messages.waiting.length > 0 || next + 1 === ends.length) return;
    requestAnimationFrame(tick);
    // A hidden or busy tab should not skip ahead.
    playedMs += Math.min(LONGEST_TICK_MS, now - (tickedAt || now));
    tickedAt = now;
    if (owed === 0) return;
    const parts = framesUpTo(Math.round((playedMs * framesPerSecond) / 1000));
    if (Object.keys(parts).length === 0) return;
    owed -= 1;
    show(parts);
  }

  /** @type {(applied: number, parts?: object) => void} */
  function answer(applied, parts = {}) {
    const reply = { applied, problems: [], isSaved: false };
    show({ ...parts, layout: nearestLayout(layouts, area), reply });
  }

  let applied = 0;
  return {
    /** @param {string | ArrayBuffer} message */
    send(message) {
      const command = typeof message === "string" ? JSON.parse(message) : {};
      if (command.type === "pull") {
        owed += command.frames;
        return;
      }
      if (command.type === "measure") area = command;
      const isQuiet =
        QUIET.includes(command.type) && !command.probe && (command.tab ?? "loss") === "loss";
      const opens =
        !isShown &&
        command.type === "open" &&
        !command.snapshot &&
        command.address === recording?.address;
      if (messages.waiting.length === 0 && (isQuiet || opens)) {
        messages.played.push(message);
        applied = command.id;
      } else {
        messages.waiting.push(message);
        onWaiting();
      }
      // As from a real session, the answer comes only after the page has finished sending.
      if (opens && messages.waiting.length === 0) {
        isShown = true;
        queueMicrotask(() => answer(applied, framesUpTo(0)));
        requestAnimationFrame(tick);
      } else if (isShown && isQuiet) queueMicrotask(() => answer(applied));
    },

    /** Stop, and say what the real session must do to take over. */
    end() {
      isOver = true;
      const pulls = Array(owed).fill('{"type":"pull","frames":1}');
      if (!isShown) return { messages: [...messages.played, ...messages.waiting, ...pulls] };
      return {
        catchUp: { messages: messages.played, epoch },
        messages: [...messages.waiting, ...pulls],
      };
    },
  };
}
