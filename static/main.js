/** The page as the server sends it. */

import { loadPlotly } from "draw/plot";
import { startPlayground } from "playground";
import { openSocket } from "sources/socket";

// A stored link or a given file has a path of its own; the page works from the fragment.
const { root, opens, fileUrl, plotly } = document.body.dataset;
if (opens || fileUrl) history.replaceState(history.state, "", opens ? `${root}#${opens}` : root);

await loadPlotly(async () => String(plotly));
startPlayground(openSocket);
