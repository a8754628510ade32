/** The page as a static site has it. */

import { loadPlotly } from "draw/plot";
import { mount as loading } from "panels/loading";
import { startPlayground } from "playground";
import { download } from "site/download";
import { readFrame } from "sources/frame";
import { loadPython } from "sources/worker";

const FAST_LINE_MS = 400;

const { opens = "", plotly = "", site: described = "" } = document.body.dataset;
/** @type {import("sources/worker").Site} */
const site = JSON.parse(described);
if (opens && !location.hash && !history.state) history.replaceState(null, "", `#${opens}`);

// Without the recording, the page only has longer to wait.
const recording = await download(site.opening).then(
  (bytes) => ({ ...readFrame(bytes).opening, address: opens }),
  () => null,
);
const python = loadPython(site, recording);

// Plotly holds up the page as it starts, so it comes before the recording or else after Python.
const isLineFast = performance.now() < FAST_LINE_MS;
await loadPlotly(async () => {
  if (!isLineFast) await python.ready;
  return URL.createObjectURL(new Blob([await download(plotly)], { type: "text/javascript" }));
});
startPlayground(python.openChannel, { loading });
