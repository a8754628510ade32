/** What is laid over the diagram: the columns' names, printed numbers, outlines and the flow. */

import { withText } from "draw/cells";
import { isOff } from "draw/diagram";
import { find, setText } from "draw/dom";
import { edgePath, placeEdges, unitPath } from "draw/geometry";
import { setProse, termsIn } from "draw/prose";

/** Dots on more lines than this would be slow to draw, and no clearer. */
const MOST_FLOWING = 24;

/**
 * Names get shorter as the columns close in on the buttons between them.
 * @param {number} count
 * @param {number} room In letters.
 */
function columnNames(count, room) {
  const hidden = Array.from({ length: count - 2 }, (_, at) => {
    const names = [`Hidden layer ${at + 1}`, `Hidden ${at + 1}`, "Hidden", `${at + 1}`, ""];
    const own = count === 3 ? ["Hidden layer", ...names.slice(2)] : names;
    return own.find((name) => name.length <= room) ?? "";
  });
  const ends = room >= 6 ? ["Inputs", "Output"] : room >= 3 ? ["In", "Out"] : ["", ""];
  return [ends[0], ...hidden, ends[1]];
}

/** @type {(path: Element, outline: string) => void} */
function trace(path, outline) {
  if (path.getAttribute("d") !== outline) path.setAttribute("d", outline);
}

/** @type {import("types").Mount} */
export function mount(element, store) {
  const [heads, printed] = [find(element, ".column-names"), find(element, ".printed")];
  const [flow, blamed, subject] = [".flow path", ".blamed", ".subject"].map((selector) =>
    find(element, selector, SVGPathElement),
  );

  let headed = "";
  store.watch(["placed"], ({ placed: { columns } }) => {
    const centres = columns.map(([first]) => Math.round((first.left + first.right) / 2));
    if (headed === centres.join()) return;
    headed = centres.join();
    const size = Number.parseFloat(getComputedStyle(heads).fontSize);
    const names = columnNames(centres.length, ((centres[1] - centres[0]) / size - 2.4) / 0.66);
    heads.replaceChildren(
      ...names.map((name, at) => {
        const [term] = termsIn(
          at === 0 ? "input" : at === names.length - 1 ? "output" : "hidden layer",
        );
        const head = withText("span", name, { className: term ? "term" : "" });
        if (term) head.dataset.help = term.help;
        head.style.left = `${centres[at]}px`;
        return head;
      }),
    );
  });

  store.watch(["placed", "layout"], ({ placed: { columns }, layout }) => {
    const places = layout.numberPlaces;
    const weights = places.length / 2 - columns.slice(1).flat().length;
    printed.style.fontSize = `${layout.numberSize}px`;
    printed.replaceChildren(
      ...Array.from({ length: places.length / 2 }, (_, at) => {
        const number = withText("span", "", { className: at < weights ? "" : "bias" });
        number.style.left = `${(100 * places[2 * at]) / layout.width}%`;
        number.style.top = `${(100 * places[2 * at + 1]) / layout.height}%`;
        return number;
      }),
    );
  });

  store.watch(
    ["placed", "layout", "network", "progress"],
    ({ placed, layout, network, progress }) => {
      for (const [at, text] of network.numbers?.entries() ?? []) {
        if (printed.children[at]) setText(printed.children[at], text);
      }
      const evidence = (progress.hint?.units ?? []).flatMap(
        ([layer, index]) => placed.columns[layer + 1]?.[index] ?? [],
      );
      trace(blamed, evidence.map((unit) => unitPath(unit, unit.ring + 2)).join(""));

      // Among the lines of a picture, dots would hardly show.
      const edges =
        progress.playing && !layout.pictureColumns.length ? placeEdges(network, placed) : [];
      const flowing = edges.filter((_, at) => at % Math.ceil(edges.length / MOST_FLOWING) === 0);
      trace(
        flow,
        flowing.map((edge) => (isOff(network, edge.from) ? "" : edgePath(edge))).join(""),
      );
      setProse(find(element, "#line-means"), `Line: ${network.lineMeans ?? "weight"}`);
    },
  );

  store.watch(["placed", "study"], ({ placed: { columns, isCurved }, study }) => {
    const [layer = 0, index = -1, source = null] = study.place ?? [];
    const [from, to] = [columns[layer]?.[source ?? -1], columns[layer + 1]?.[index]];
    const outline = to ? unitPath(to, to.ring + 1.5) : "";
    subject.classList.toggle("line", Boolean(from));
    trace(subject, from && to ? edgePath({ from, to, curved: isCurved }) : outline);
  });
}
