/** A folder as one file, which `playground/data/pictures/folders.py` reads. */

const MAGIC = "NNPF";

/**
 * @param {string} name
 * @param {[string, File][]} files Each with its path.
 */
export function packFolder(name, files) {
  const sorted = files.toSorted(([a], [b]) => (a < b ? -1 : 1));
  const arrays = Object.fromEntries(sorted.map(([path, { size }]) => [path, ["u1", size]]));
  const header = new TextEncoder().encode(JSON.stringify({ values: {}, arrays }));
  const parts = sorted.flatMap(([, file]) => [file, new Uint8Array(-file.size & 3)]);
  return new File([MAGIC, Uint32Array.of(header.length), header, ...parts], name);
}

/**
 * Every file in something that was dropped, with its path.
 * @param {FileSystemEntry} entry
 * @returns {Promise<[string, File][]>}
 */
export async function filesBelow(entry) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [[entry.fullPath.slice(1), await new Promise((...ends) => file.file(...ends))]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} A reader gives them a hundred at a time. */
    const entries = await new Promise((...ends) => reader.readEntries(...ends));
    if (entries.length === 0) return found.flat();
    found.push(...(await Promise.all(entries.map(filesBelow))));
  }
}
