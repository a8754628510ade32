/**
 * The tab's own copies of its runs, which outlive a dropped socket, a reload, and Back.
 * Each belongs to one entry in the browser's history; following a link makes a new entry.
 *
 * @import { Command, Context } from "types"
 *
 * @typedef {object} Kept
 * @property {number} entry
 * @property {string} address
 * @property {string} settings
 * @property {number} epoch
 * @property {Uint8Array | string} snapshot
 * @property {Context} [context]
 */

const PREFIX = "playground-run ";
/** Safari throws an error at a page that rewrites its address over ten times a second. */
const ADDRESS_MS = 120;
const MOST_CHARACTERS = 5e6;

/** @param {Kept} kept */
function asText(kept) {
  if (typeof kept.snapshot !== "string") {
    kept.snapshot = btoa(Array.from(kept.snapshot, (byte) => String.fromCharCode(byte)).join(""));
  }
  return kept;
}

/** @returns {Kept | null} The run of the history entry that the browser is at. */
function readStored() {
  try {
    return JSON.parse(sessionStorage.getItem(PREFIX + history.state?.entry) ?? "null");
  } catch {
    return null; // The browser's privacy settings forbid storage.
  }
}

/** @param {Kept} kept */
function store(kept) {
  try {
    sessionStorage.setItem(PREFIX + kept.entry, JSON.stringify(asText(kept)));
  } catch (error) {
    if (!(error instanceof DOMException && error.name === "QuotaExceededError")) return;
    if (kept.snapshot.length > MOST_CHARACTERS) return; // No room would be enough.
    const [oldest] = Object.keys(sessionStorage)
      .filter((key) => key.startsWith(PREFIX))
      .sort();
    if (!oldest) return;
    sessionStorage.removeItem(oldest);
    store(kept);
  }
}

export function createMemory() {
  /** @type {Kept} */
  let kept = readStored() ?? {
    entry: Date.now(),
    address: "",
    settings: "",
    epoch: 0,
    snapshot: "",
  };
  let shownEntry = history.state?.entry;
  let shownAt = Number.NEGATIVE_INFINITY;
  let timer = 0;

  addEventListener("pagehide", () => store(kept));
  // A phone may discard a hidden tab with no further warning.
  document.addEventListener("visibilitychange", () => document.hidden && store(kept));

  /** Follow the browser to another history entry. Returns whether that has a run of its own. */
  function changeEntry() {
    clearTimeout(timer);
    if (history.state?.entry === shownEntry) return false;
    store(kept);
    const [earlier, presents] = [readStored(), kept.context?.presents ?? null];
    kept = earlier ?? { ...kept, entry: Math.max(Date.now(), kept.entry + 1) };
    shownEntry = history.state?.entry;
    if (kept.context) kept.context = { ...kept.context, presents };
    return earlier !== null;
  }

  /** Put the run's address in the address bar. */
  function showAddress() {
    clearTimeout(timer);
    if (history.state?.entry !== shownEntry) return; // The browser has moved on; `hashchange` is next.
    if (location.hash.slice(1) === kept.address && shownEntry === kept.entry) return;
    const wait = shownAt + ADDRESS_MS - performance.now();
    if (wait > 0) {
      timer = setTimeout(showAddress, wait);
      return;
    }
    const url = new URL(location.href);
    url.hash = kept.address;
    [shownEntry, shownAt] = [kept.entry, performance.now()];
    history.replaceState({ entry: kept.entry }, "", url);
  }

  return {
    showAddress,

    /** @param {Record<string, any>} parts */
    remember({ tab, setup, progress, snapshot }) {
      if (tab) Object.assign(kept, { address: tab.address, context: tab.context });
      if (tab?.watching) kept.snapshot = "";
      if (setup) kept.settings = setup.address;
      if (progress) kept.epoch = progress.epoch;
      if (snapshot) kept.snapshot = snapshot.bytes;
    },

    /**
     * The commands that bring the server to the history entry that the browser is at. A kept run
     * goes first, so that it survives if a new address turns out to be bad.
     * @param {boolean} serverHasRun
     * @returns {Command[]}
     */
    openings(serverHasRun) {
      const isEarlier = changeEntry();
      const typed = { type: "open", address: location.hash.slice(1) };
      if (kept.snapshot.length === 0 || (serverHasRun && !isEarlier)) return [typed];
      const { entry, ...run } = asText(kept);
      return [{ type: "open", ...run }, ...(entry === shownEntry ? [] : [typed])];
    },
  };
}
