/**
 * What a tab keeps through a reload. It goes in session storage, or if too large in IndexedDB.
 * @import { Entry } from "sources/entries"
 */

import { fromShelf, LIFE_MS, shelve } from "sources/shelf";

/** A page that is closing cannot wait for the shelf, so it puts much more in session storage. */
const MOST_CHARACTERS = { usually: 100_000, whenClosing: 3_000_000 };
/** A duplicated tab starts with the same entries, and must not write over this one's. */
const PAGE = crypto.getRandomValues(new Uint32Array(2)).join();

/**
 * @param {"sessionStorage" | "localStorage"} kind By name, since even looking at it can throw.
 * @param {string} name
 * @returns {any} Null if there is none, or if the browser's privacy settings forbid storage.
 */
function read(kind, name) {
  try {
    return JSON.parse(window[kind].getItem(`playground-${name}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {"sessionStorage" | "localStorage"} kind
 * @param {string} name
 * @param {string} json
 * @returns {boolean} Whether it could be kept.
 */
function write(kind, name, json) {
  try {
    window[kind].setItem(`playground-${name}`, json);
    return true;
  } catch {
    return false;
  }
}

/** @type {(name: string) => any} */
export const readSession = (name) => read("sessionStorage", name);
/** @type {(name: string, json: string) => boolean} */
export const writeSession = (name, json) => write("sessionStorage", name, json);
/** @type {(name: string) => any} What the whole browser keeps for good, such as a lesson's progress. */
export const readLasting = (name) => read("localStorage", name);
/** @type {(name: string, value: unknown) => boolean} */
export const writeLasting = (name, value) => write("localStorage", name, JSON.stringify(value));

/** @param {Entry} entry */
export function saveEntry(entry, isClosing = false) {
  const [name, json] = [`run ${entry.entry}`, JSON.stringify(entry)];
  const most = isClosing ? MOST_CHARACTERS.whenClosing : MOST_CHARACTERS.usually;
  if (json.length <= most && writeSession(name, json)) return;
  shelve(`${name} ${PAGE}`, json, LIFE_MS.run);
  writeSession(name, JSON.stringify({ shelved: `${name} ${PAGE}` }));
}

/**
 * @param {number} id
 * @returns {Promise<Entry | null>}
 */
export async function loadEntry(id) {
  const stored = readSession(`run ${id}`);
  const entry = stored?.shelved ? JSON.parse((await fromShelf(stored.shelved)) ?? "null") : stored;
  return entry && { pending: [], ...entry };
}
