/** The page as the server sends it. */

import { loadPlotly } from "draw/plot";
import { startPlayground } from "playground";
import { openSocket } from "sources/socket";

const PATIENCE_MS = 500;

// A stored link or a given file has a path of its own; the page works from the fragment.
const { root, opens, fileUrl, plotly } = document.body.dataset;
if (opens || fileUrl) history.replaceState(history.state, "", opens ? `${root}#${opens}` : root);

// Plotly holds up the page as it starts. On a fast line it comes in time to do so before training.
const impatience = new Promise((done) => setTimeout(done, PATIENCE_MS - performance.now()));
await Promise.race([loadPlotly(async () => String(plotly)), impatience]);
startPlayground(openSocket);
