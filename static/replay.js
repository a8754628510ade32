/** A recording's page. */

import { find } from "draw/dom";
import { setMarkdown } from "draw/prose";
import { startPage } from "page";
import { mount as curve } from "panels/analysis/curve";
import { mount as marks } from "panels/diagram/marks";
import { mount as network } from "panels/diagram/network";
import { mount as gallery } from "panels/pictures/gallery";
import { mount as player } from "panels/player";
import { mount as classes } from "panels/results/classes";
import { mount as confusion } from "panels/results/confusion";
import { mount as figures } from "panels/results/figures";
import { mount as fit } from "panels/results/fit";
import { mount as importance } from "panels/results/importance";
import { mount as scores } from "panels/results/scores";
import { mount as surface } from "panels/results/surface";
import { mount as table } from "panels/results/table";
import { replay } from "sources/recording";

/** @param {string} id The element that holds gzipped bytes as base64. */
async function unpack(id) {
  const packed = await fetch(`data:;base64,${find(document, `#${id}`).textContent}`);
  return new Response(packed.body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

const note = document.querySelector("[data-note]");
if (note) setMarkdown(note, JSON.parse(String(note.getAttribute("data-note"))));

const [plotly, frames] = await Promise.all(["plotly", "frames"].map(unpack));
document.head.appendChild(document.createElement("script")).text = new TextDecoder().decode(plotly);
const ends = JSON.parse(String(document.body.dataset.ends));
const results = { surface, table, scores, confusion, classes, fit, importance, gallery };
startPage((store) => replay(store, frames, ends), {
  player,
  figures,
  network,
  marks,
  curve,
  ...results,
});
