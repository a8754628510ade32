/**
 * What the browser keeps of a lesson: how far it has got, and the network in its challenge.
 *
 * @import { Lesson } from "frames"
 * @import { Send, Store } from "types"
 */

import { base64 } from "sources/entries";
import { readLasting, writeLasting } from "sources/storage";

/** A browser has only a few megabytes of this storage, for all lessons together. */
const MOST_NETWORK_BYTES = 150_000;

/**
 * @param {Store} store
 * @param {Send} send
 * @returns {(step: number) => void} Goes to a step of the open lesson.
 */
export function keepProgress(store, send) {
  /** @type {Required<Lesson>} */
  let open;
  /** The lesson that has been looked up since it was opened. */
  let lookedUp = "";

  /** @param {number} step */
  const networkAt = (step) =>
    (open.hasChallenge && step === open.count - 1 && readLasting(`network ${open.id}`)) ||
    undefined;

  store.watch(["visit"], () => {
    lookedUp = "";
  });
  store.watch(["lesson", "tab", "settled"], ({ lesson, tab, settled }) => {
    open = /** @type {Required<Lesson>} */ (lesson);
    if (!settled) return;
    const { id, count, place, isFresh } = open;
    const isNew = isFresh && id !== lookedUp;
    lookedUp = isFresh ? id : "";
    if (!id || tab.watching) return;
    const saved = readLasting(`lesson ${id}`);
    const isUnderWay = saved?.place.step > 0 && saved.place.done.length < count;
    const progress = isUnderWay ? saved.place : undefined;
    const step = progress?.step ?? 0;
    if (isNew && (progress || networkAt(step))) {
      return send({ type: "go-to", step, progress, snapshot: networkAt(step) });
    }
    const now = { place, wasDone: place.done.length === count || Boolean(saved?.wasDone) };
    if (JSON.stringify(now) !== JSON.stringify(saved)) writeLasting(`lesson ${id}`, now);
  });

  /** @type {unknown} */
  let written;
  store.watch(["snapshot", "progress", "lesson", "tab", "settled"], (state) => {
    const { snapshot, progress, lesson, tab, settled } = state;
    const isOwn = settled && lesson.step?.rules.length && !tab.watching;
    const hasWork = progress.epoch > 0 || progress.origin !== "seed";
    if (!(isOwn && hasWork) || snapshot === written) return;
    written = snapshot;
    if (snapshot.bytes.length > MOST_NETWORK_BYTES) return;
    writeLasting(`network ${lesson.id}`, base64(snapshot.bytes));
  });

  return (step) => send({ type: "go-to", step, snapshot: networkAt(step) });
}
