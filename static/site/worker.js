/**
 * The worker that runs a session in Python. `sources/worker.js` is the page's end of it.
 *
 * @typedef {object} Start The page's first message.
 * @property {string} pageUrl
 * @property {string[]} archives
 *
 * @typedef {{messages: string[], epoch: number}} CatchUp What the opening's recording has done.
 */

import { downloadPython, startPython } from "site/python";

/** An import cannot wait, so this blocks. Only the worker is held up. @param {string} name */
function downloadNow(name) {
  const request = new XMLHttpRequest();
  request.open("GET", name, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return undefined;
  }
  return request.status === 200 ? new Uint8Array(request.response) : undefined;
}

/** @param {any} pyodide @param {string} pageUrl */
function serve(pyodide, pageUrl) {
  // Imports leave little garbage, and looking for it would slow them down.
  const collector = pyodide.pyimport("gc");
  collector.disable();
  const imports = pyodide.pyimport("playground.site.imports");
  imports.LateImports((/** @type {string} */ name) => pyodide.toPy(downloadNow(name))).install();
  const session = pyodide.pyimport("playground.site.worker").Worker(pageUrl, postFrame);
  collector.freeze();
  collector.enable();

  // A timer waits for at least 4 ms, which would leave the processor idle between short turns.
  const { port1, port2 } = new MessageChannel();
  let [timer, isTurnDue] = [0, false];
  function turnSoon() {
    if (!isTurnDue) port2.postMessage(null);
    isTurnDue = true;
  }
  port1.onmessage = () => {
    isTurnDue = false;
    clearTimeout(timer);
    const seconds = session.turn();
    if (seconds === 0) turnSoon();
    else if (Number.isFinite(seconds)) timer = setTimeout(turnSoon, 1000 * seconds);
  };

  /** @param {MessageEvent<string | ArrayBuffer | CatchUp>} event */
  self.onmessage = ({ data }) => {
    if (typeof data === "string") session.receive(data);
    else if (data instanceof ArrayBuffer) session.receive_bytes(new Uint8Array(data));
    else {
      for (const message of data.messages) session.receive(message);
      session.catch_up(data.epoch);
    }
    turnSoon();
  };
}

/** @param {any} bytes Python's. */
function postFrame(bytes) {
  const { buffer } = bytes.toJs();
  postMessage(buffer, { transfer: [buffer] });
}

/** @param {MessageEvent<Start>} event */
self.onmessage = async ({ data: { pageUrl, archives } }) => {
  const files = await downloadPython(archives, (bytes) => postMessage({ bytes })).catch(() => null);
  if (!files) return postMessage({ failure: "download" });
  try {
    serve(await startPython(files), pageUrl);
    postMessage({ isReady: true });
  } catch (error) {
    postMessage({ failure: "start" });
    console.error(error);
  }
};
