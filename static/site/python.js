/** Downloading and starting Python. */

import { download } from "site/download";
import { readFrame } from "sources/frame";

export const ENVIRONMENT = {
  PYTHONPATH: "/lib/python3.14",
  // The rest make it smaller and quicker. This one leaves out docstrings.
  PYTHONOPTIMIZE: "2",
  PYTHONNODEBUGRANGES: "1",
  PYTHONDONTWRITEBYTECODE: "1",
  PYDANTIC_DISABLE_PLUGINS: "1",
};

/** @type {(bytes: BlobPart, type?: string) => string} */
const urlOf = (bytes, type = "text/javascript") => URL.createObjectURL(new Blob([bytes], { type }));

/**
 * @param {string[]} urls Of archives that hold Pyodide's own files, and files for its disk.
 * @param {(bytes: number) => void} onProgress
 * @returns {Promise<Record<string, Uint8Array<ArrayBuffer>>>}
 */
export async function downloadPython(urls, onProgress) {
  const archives = await Promise.all(urls.map((url) => download(url, onProgress)));
  const { part: _, ...files } = Object.assign({}, ...archives.map((it) => readFrame(it).files));
  return files;
}

/** @param {Record<string, Uint8Array<ArrayBuffer>>} files */
export async function startPython(files) {
  const wasm = files["pyodide.asm.wasm"];
  // Pyodide would wait for ever in a browser that is too old for it.
  if (!WebAssembly.validate(wasm)) throw new WebAssembly.CompileError();
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(
    ["pyodide.mjs", "pyodide.asm.mjs"].map((name) => import(urlOf(files[name]))),
  );
  // It fetches two files by name. Both are here already, and a plain host would not compress them.
  const headers = { "Content-Type": "application/wasm" };
  globalThis.fetch = async (url) =>
    new Response(String(url).endsWith(".wasm") ? wasm : files["empty.zip"], { headers });
  return loadPyodide({
    indexURL: "./",
    env: ENVIRONMENT,
    createPyodideModule,
    lockFileContents: new TextDecoder().decode(files["pyodide-lock.json"]),
    /** @param {any} disk */
    fsInit(disk) {
      for (const [path, bytes] of Object.entries(files)) {
        if (!path.startsWith("/")) continue;
        disk.mkdirTree(path.slice(0, path.lastIndexOf("/")));
        disk.writeFile(path, bytes);
      }
    },
  });
}
