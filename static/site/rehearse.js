/** Runs `playground/site/rehearsal.py` in Pyodide. Node.js is given the build's folder. */

import { ENVIRONMENT } from "site/python";

const process = Reflect.get(globalThis, "process");
const folder = process.argv[2];
// Node.js would begin its report with a line of Pyodide's source, which is a megabyte long.
process.on("uncaughtException", (/** @type {Error} */ error) => {
  console.error(error.message);
  process.exit(1);
});
const { loadPyodide } = await import(new URL("pyodide.mjs", import.meta.url).href);
const pyodide = await loadPyodide({
  env: ENVIRONMENT,
  stdLibURL: `${folder}/empty.zip`,
  /** @param {any} files */
  fsInit(files) {
    const path = ENVIRONMENT.PYTHONPATH;
    files.mount(files.filesystems.NODEFS, { root: folder + path }, path);
  },
});
pyodide.mountNodeFS("/build", folder);
pyodide.pyimport("playground.site.rehearsal").rehearse("/build");
