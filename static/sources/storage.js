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
 * @param {string} name
 * @returns {any} Null if there is none, or if the browser's privacy settings forbid storage.
 */
export function readSession(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`playground-${name}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {string} json
 * @returns {boolean} Whether there was room.
 */
export function writeSession(name, json) {
  try {
    sessionStorage.setItem(`playground-${name}`, json);
    return true;
  } catch {
    return false;
  }
}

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

/**
 * What the whole browser keeps for good, such as progress in lessons.
 * @param {string} name
 * @returns {any} Null if there is none, or if storage is forbidden.
 */
export function readLasting(name) {
  try {
    return JSON.parse(localStorage.getItem(`playground-${name}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {boolean} Whether it could be kept.
 */
export function writeLasting(name, value) {
  try {
    localStorage.setItem(`playground-${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
