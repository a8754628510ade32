/**
 * The tables that this tab has used, in the browser's database, since they outgrow session storage.
 * Only this tab knows their keys. A closed tab cannot clear up, so later ones remove old files.
 */

const LIFE_MS = 12 * 3600 * 1000;
const TAB = "playground-tab";

/**
 * @template Result
 * @param {(files: IDBObjectStore, tab: string) => IDBRequest<Result>} ask
 * @returns {Promise<Result | undefined>} Nothing, if privacy settings or a full disk forbid it.
 */
function request(ask) {
  return new Promise((resolve, reject) => {
    const tab = sessionStorage.getItem(TAB) ?? crypto.getRandomValues(new Uint32Array(4)).join();
    sessionStorage.setItem(TAB, tab);
    const opening = indexedDB.open("playground-tables");
    opening.onupgradeneeded = () =>
      opening.result.createObjectStore("files").createIndex("at", "at");
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", "readwrite");
      const asked = ask(transaction.objectStore("files"), tab);
      transaction.oncomplete = () => resolve(asked.result);
      transaction.onabort = reject;
      opening.result.close();
    };
  }).catch(() => undefined);
}

export function createShelf() {
  /** @type {Map<string, File>} By the server's digest. */
  const atHand = new Map();
  request((files) => {
    const old = files.index("at").getAllKeys(IDBKeyRange.upperBound(Date.now() - LIFE_MS));
    old.onsuccess = () => old.result.map((key) => files.delete(key));
    return old;
  });
  return {
    /** @type {(digest: string, file: File) => void} */
    keep(digest, file) {
      atHand.set(digest, file);
      request((files, tab) => files.put({ file, at: Date.now() }, [tab, digest]));
    },

    /** @type {(digest: string) => Promise<File | undefined>} */
    find: async (digest) =>
      atHand.get(digest) ?? (await request((files, tab) => files.get([tab, digest])))?.file,
  };
}
