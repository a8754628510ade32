/** The pad, what the network makes of it, and adding a drawing to the training pictures. */

import { drawingButtons, wireDoodleClasses } from "controls/doodle-classes";
import { createPad } from "controls/pad";
import { withText } from "draw/cells";
import { find, setChildCount, setText } from "draw/dom";
import { paintGreys, paintShades } from "draw/pixels";

function createBar() {
  const bar = withText("li", "");
  bar.append(withText("span", ""), withText("b", ""));
  return bar;
}

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const [answer, bars] = [find(element, "#answer"), find(element, ".bars")];
  const [seen, evidence, redrawn] = [".seen", ".evidence", ".redrawn"].map((name) =>
    find(element, `${name} canvas`, HTMLCanvasElement),
  );
  const [correction, doodles] = [find(element, ".correction"), find(element, ".doodles")];
  const [right, added] = [find(correction, "select", HTMLSelectElement), find(element, ".added")];
  let [canDraw, isPicked, shownData, classesShown] = [false, false, "", ""];

  const sketch = (drag = false) => send({ type: "sketch", strokes: pad.strokes(), drag });
  const pad = createPad(find(element, "#pad", HTMLCanvasElement), () => canDraw, changed);
  function changed(isDown = false) {
    element.classList.toggle("is-blank", pad.isEmpty());
    sketch(isDown);
  }
  function clear() {
    pad.clear();
    right.value = "";
    changed();
  }
  find(element, "#clear-pad").addEventListener("click", clear);

  /** @param {number} label */
  const addTo = (label) => send({ type: "add-example", label, strokes: pad.strokes() });
  find(correction, "button").addEventListener("click", ({ detail }) => {
    if (detail > 1) return;
    if (right.value) addTo(right.selectedIndex - 1);
    else store.update({ problems: ["First choose what your drawing should be."] });
  });
  const showDoodles = wireDoodleClasses(doodles, send, (label) => {
    addTo(label);
    if (!pad.isEmpty()) clear();
  });

  store.watch(["pictures", "data", "connection", "tab", "theme"], (state) => {
    const { pictures, data, connection, tab } = state;
    const couldDraw = canDraw;
    canDraw = Boolean(pictures.side) && connection === "online" && !tab.watching;
    if (shownData !== [data.name, data.table?.digest].join()) {
      shownData = [data.name, data.table?.digest].join();
      pad.clear();
      element.classList.add("is-blank");
    }
    pad.paint();
    if (canDraw && !couldDraw && !pad.isEmpty()) sketch(); // A new connection has not seen it.
  });

  // A name that was refused goes back to what it was.
  store.watch(["pictures", "problems"], ({ pictures }) => {
    if (pictures.isDoodles) showDoodles(pictures);
  });
  store.watch(["pictures"], ({ pictures }) => {
    const { side, classes = [], isDoodles, isRedrawing, canTeach } = pictures;
    element.hidden = !side;
    element.classList.toggle("is-redrawing", Boolean(isRedrawing));
    correction.hidden = Boolean(isDoodles || isRedrawing || !canTeach);
    doodles.hidden = !isDoodles;
    if (isDoodles) showDoodles(pictures);
    added.replaceChildren(...(isDoodles ? [] : drawingButtons(pictures, send)));
    if (classesShown !== JSON.stringify(classes)) {
      classesShown = JSON.stringify(classes);
      right.replaceChildren(new Option("?", ""), ...classes.map((name) => new Option(name)));
    }
  });

  store.watch(["pad", "pictures", "theme"], ({ pad: read, pictures, theme }) => {
    const { side, classes = [] } = pictures;
    if (!side) return;
    if (typeof read.picked === "number" && !pad.isEmpty() && !isPicked) {
      pad.clear(); // A picture from the gallery has taken the drawing's place.
      element.classList.add("is-blank");
    }
    isPicked = typeof read.picked === "number";
    setText(answer, read.answer === undefined ? "" : classes[read.answer]);
    answer.classList.toggle("long", answer.textContent.length > 4);
    paintGreys(seen, read.seen, side);
    paintGreys(redrawn, read.redrawn, side);
    paintShades(evidence, read.evidence ?? new Int8Array(side * side), side, theme);

    const shown = read.bars ?? classes.slice(0, 10).map((_, label) => [label, 0]);
    setChildCount(bars, shown.length, createBar);
    bars.classList.toggle("upright", classes.length > 4 && classes.every((it) => it.length < 3));
    shown.forEach(([label, chance], at) => {
      const bar = /** @type {HTMLElement} */ (bars.children[at]);
      setText(bar.children[0], classes[label]);
      setText(bar.children[1], read.bars ? `${Math.round(100 * chance)}%` : "");
      bar.style.setProperty("--chance", `${100 * chance}%`);
      bar.classList.toggle("winner", label === read.answer);
    });
  });
}
