/**
 * Each entry in the browser's history has a run of its own, and following a link makes a new entry.
 * The tab keeps all that a server needs to go on with any of them.
 *
 * @import { TabContext } from "frames"
 * @import { Command, State } from "types"
 *
 * @typedef {object} Saved The fields of an `open` command that resumes a run. Bytes are in base64.
 * @property {string} address
 * @property {string} settings
 * @property {number} epoch
 * @property {number | null} [rewound_to]
 * @property {string} snapshot
 * @property {Record<string, string>} [history]
 * @property {TabContext} [context]
 * @property {boolean} [hasRows] This and `playing` are not sent. They tell when it has resumed.
 * @property {boolean} [playing]
 *
 * @typedef {object} Pending A command whose effect no snapshot holds yet.
 * @property {Command} command
 * @property {number} [id] Under which it was last sent.
 * @property {number} [failures]
 *
 * @typedef {Saved & {entry: number, pending: Pending[]}} Entry
 */

import { loadEntry, readSession, saveEntry, writeSession } from "sources/storage";

/** Older Safari throws an error at a page that rewrites its address 100 times in 30 seconds. */
const ADDRESS_MS = 320;
const SAVE_MS = 300;

/** @type {Saved} */
export const NO_RUN = { address: "", settings: "", epoch: 0, snapshot: "" };

/** @param {Uint8Array} bytes */
export function base64(bytes) {
  let text = "";
  for (let at = 0; at < bytes.length; at += 8192) {
    text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  }
  return btoa(text);
}

/**
 * A run as it stands after these parts of a frame.
 * @param {Saved} saved
 * @param {Partial<State>} parts
 */
export function afterFrame(saved, { tab, setup, data, progress, timeline, snapshot, history }) {
  const next = { ...saved };
  if (tab) Object.assign(next, { address: tab.address, context: tab.context });
  if (tab?.watching) Object.assign(next, { snapshot: "", history: undefined });
  if (setup) next.settings = setup.address;
  if (data) next.hasRows = data.table?.hasRows ?? true;
  if (progress) Object.assign(next, { epoch: progress.epoch, playing: progress.playing });
  if (timeline) next.rewound_to = timeline.at;
  if (snapshot) next.snapshot = base64(snapshot.bytes);
  if (history) {
    next.history = history.isWhole ? {} : { ...saved.history };
    for (const name of history.dropped) delete next.history[name];
    for (const [name, value] of Object.entries(history)) {
      if (value instanceof Uint8Array) next.history[name] = base64(value);
    }
  }
  return next;
}

/** @param {number} at A page closes only after the reload that replaces it has begun. */
function isReloadOfPageClosed(at) {
  const [load] = performance.getEntriesByType("navigation");
  return Reflect.get(load ?? {}, "type") === "reload" && at > performance.timeOrigin - 1000;
}

/** @param {(entry: Entry, isNew: boolean) => void} onMove Hears of each entry that is reached. */
export function followEntries(onMove) {
  /** @type {Map<number, Entry>} */
  const known = new Map();
  /** @type {Entry | null} */
  let current = null;
  /** @type {number | undefined} The entry that the browser was last seen at. */
  let seen;
  let [seenHash, shownAt, addressTimer, saveTimer] = [location.hash, -ADDRESS_MS, 0, 0];

  /**
   * @param {number} entry
   * @param {string} [url]
   */
  function stamp(entry, url) {
    history.replaceState({ entry }, "", url);
    [seen, seenHash] = [entry, location.hash];
  }

  /**
   * @param {Entry} entry
   * @param {boolean} isNew
   */
  function moveTo(entry, isNew) {
    if (current) saveEntry(current);
    current = entry;
    known.set(entry.entry, entry);
    onMove(entry, isNew);
  }

  /**
   * A new entry starts with the run in hand, which it keeps if its address turns out to be bad.
   * @param {number} id
   */
  function begin(id) {
    const command = { type: "open", address: location.hash.slice(1) };
    stamp(id);
    moveTo({ ...(current ?? NO_RUN), entry: id, pending: [{ command }] }, true);
  }

  const nextId = () => Math.max(Date.now(), ...[...known.keys()].map((each) => each + 1));

  /** Older browsers have no event for some moves, so this is also called from time to time. */
  async function check() {
    const id = history.state?.entry;
    if (id === undefined) {
      // Going to the present address again wipes the entry's state, but makes no new entry.
      if (seen !== undefined && location.hash === seenHash) stamp(seen);
      else begin(nextId());
      showAddress();
    } else if (id !== seen) {
      [seen, seenHash] = [id, location.hash];
      const entry = known.get(id) ?? (await loadEntry(id));
      if (seen !== id) return; // The browser has moved on meanwhile.
      if (entry) moveTo(entry, false);
      else begin(id);
    } else showAddress(); // Two entries have one run, if entering its address did add an entry.
  }

  /** Put the run's address in the address bar. */
  function showAddress() {
    clearTimeout(addressTimer);
    if (!current || history.state?.entry !== current.entry || current.pending.length > 0) return;
    if (location.hash.slice(1) === current.address) return;
    const wait = shownAt + ADDRESS_MS - performance.now();
    if (wait > 0) {
      addressTimer = setTimeout(showAddress, wait);
      return;
    }
    shownAt = performance.now();
    stamp(current.entry, Object.assign(new URL(location.href), { hash: current.address }).href);
  }

  const place = () => `${history.length} ${location.href}`;
  function close() {
    if (!current) return;
    saveEntry(current, true);
    writeSession("last", JSON.stringify({ place: place(), entry: current.entry, at: Date.now() }));
  }

  // An entry loses its state when an address with no fragment is entered again, and when its
  // address is rewritten while a reload is under way.
  const last = readSession("last");
  if (last && !history.state && (last.place === place() || isReloadOfPageClosed(last.at))) {
    history.replaceState({ entry: last.entry }, "");
  }
  addEventListener("popstate", check);
  addEventListener("hashchange", check);
  // Firefox fires neither of those when the present address is entered again.
  Reflect.get(window, "navigation")?.addEventListener("currententrychange", () =>
    setTimeout(check),
  );
  addEventListener("pagehide", close);
  // A phone may discard a hidden tab with no further warning.
  document.addEventListener("visibilitychange", () => document.hidden && close());

  return {
    check,
    showAddress,
    /** @param {string} address It starts afresh, even if it is the present one. */
    visit(address) {
      history.pushState(null, "", Object.assign(new URL(location.href), { hash: address }).href);
      begin(nextId());
    },
    /** @param {Entry} entry It has a new snapshot. */
    saveSoon(entry) {
      if (entry !== current) return saveEntry(entry);
      if (saveTimer) return;
      saveTimer = setTimeout(() => {
        saveTimer = 0;
        if (current) saveEntry(current);
      }, SAVE_MS);
    },
  };
}
