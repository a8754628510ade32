/** The page as a static site has it. */

import { loadPlotly } from "draw/plot";
import { mount as loading } from "panels/loading";
import { startPlayground } from "playground";
import { download } from "site/download";
import { readFrame } from "sources/frame";
import { loadPython } from "sources/worker";

const { opens = "", plotly = "", site: described = "" } = document.body.dataset;
/** @type {import("sources/worker").Site} */
const site = JSON.parse(described);
if (opens && !location.hash && !history.state) history.replaceState(null, "", `#${opens}`);
const isAtOpening = location.hash.slice(1) === opens;
const isFirstLoad = !history.state;

const python = loadPython(site);
// Without the recording, the page only has longer to wait.
const recording = !isAtOpening
  ? null
  : await download(site.opening).then(
      (bytes) => ({ ...readFrame(bytes).opening, address: opens }),
      () => null,
    );
startPlayground((listener) => python.openChannel(listener, recording), { loading });

// Plotly holds up the page for a moment as it starts, so it waits until the opening has played.
if (isFirstLoad && recording) {
  const seconds = recording.ends.length / recording.framesPerSecond;
  await Promise.all([python.ready, new Promise((done) => setTimeout(done, 1000 * seconds + 500))]);
}
loadPlotly(async () => {
  return URL.createObjectURL(new Blob([await download(plotly)], { type: "text/javascript" }));
});
