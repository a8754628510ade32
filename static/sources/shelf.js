/**
 * What outgrows session storage goes in the browser's database: tables, large runs and hand-ins.
 * Only this tab knows the keys of the first two. A closed tab cannot clear up, so later ones remove what is old.
 */

const HOUR_MS = 3600 * 1000;
export const LIFE_MS = { table: 12 * HOUR_MS, run: 7 * 24 * HOUR_MS };
const TAB = "playground-tab";

/** @type {Promise<{database: IDBDatabase, tab: string}>} */
const opened = new Promise((resolve, reject) => {
  const tab = sessionStorage.getItem(TAB) ?? crypto.getRandomValues(new Uint32Array(4)).join();
  sessionStorage.setItem(TAB, tab);
  const opening = indexedDB.open("playground-tables");
  opening.onupgradeneeded = () => opening.result.createObjectStore("files").createIndex("at", "at");
  opening.onerror = reject;
  opening.onsuccess = () => resolve({ database: opening.result, tab });
});

/**
 * @template Result
 * @param {(files: IDBObjectStore, tab: string) => IDBRequest<Result>} ask
 * @returns {Promise<Result | undefined>} Nothing, if privacy settings or a full disk forbid it.
 */
async function request(ask) {
  try {
    const { database, tab } = await opened;
    const transaction = database.transaction("files", "readwrite");
    const asked = ask(transaction.objectStore("files"), tab);
    return await new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(asked.result);
      transaction.onabort = reject;
    });
  } catch {
    return undefined;
  }
}

// Each thing goes once its `at` is older than a table's life.
request((files) => {
  const old = files.index("at").getAllKeys(IDBKeyRange.upperBound(Date.now() - LIFE_MS.table));
  old.onsuccess = () => old.result.map((key) => files.delete(key));
  return old;
});

/** @type {(name: string, file: File | string, lifeMs: number) => void} */
export function shelve(name, file, lifeMs) {
  request((files, tab) => {
    const put = files.put({ file, at: Date.now() + lifeMs - LIFE_MS.table }, [tab, name]);
    files.transaction.commit(); // The page may be about to close.
    return put;
  });
}

/** @param {string} name */
export async function fromShelf(name) {
  return (await request((files, tab) => files.get([tab, name])))?.file;
}

/**
 * Change a list that every tab shares. It is one transaction, so no tab writes over another.
 * @template Item
 * @param {string} name
 * @param {(items: Item[]) => Item[]} [change] Without this, it is only read.
 * @returns {Promise<Item[] | undefined>} The list as it was before. Nothing, if storage fails.
 */
export function changeList(name, change) {
  return request((files) => {
    // With `get`, a list that is not there could not be told from a failure.
    const get = files.getAll(["all", name]);
    const at = Date.now() + LIFE_MS.run - LIFE_MS.table;
    get.onsuccess = () =>
      change && files.put({ file: change(get.result[0]?.file ?? []), at }, ["all", name]);
    return get;
  }).then((kept) => kept && (kept[0]?.file ?? []));
}
