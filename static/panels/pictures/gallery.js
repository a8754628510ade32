/** The gallery: the test mistakes, one cell of the confusion matrix, or some pictures redrawn. */

import { withText } from "draw/cells";
import { find, setChildCount, setText } from "draw/dom";
import { greyImage, paintGreys, pictureAt } from "draw/pixels";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const [strip, back] = [find(element, ".strip"), find(element, "#all-mistakes")];
  back.addEventListener("click", () => send({ type: "look", cell: [] }));

  function createButton() {
    const button = withText("button", "", { type: "button", className: "picture" });
    button.dataset.help = "Show this picture to the network.";
    button.append(
      greyImage(new Uint8Array(1), 1),
      document.createElement("canvas"),
      withText("span", ""),
    );
    button.addEventListener("click", () => send({ type: "look", picked: Number(button.value) }));
    return button;
  }

  let cellShown = "";
  /** @type {Map<number, HTMLImageElement>} By row. The same few mistakes keep coming back. */
  const images = new Map();
  store.watch(["pictures", "data"], () => images.clear());
  store.watch(["gallery", "pictures"], ({ gallery, pictures: { side, classes = [] } }) => {
    const { rows = [], truths, answers, pictures, redrawn, cell = [] } = gallery;
    element.hidden = !pictures;
    if (!(pictures && side)) return;
    element.classList.toggle("is-redrawing", Boolean(redrawn));
    setText(find(element, "p span"), gallery.caption ?? "");
    back.hidden = cell.length === 0;
    setChildCount(strip, rows.length, createButton);
    strip.querySelectorAll("button").forEach((button, at) => {
      const again = find(button, "canvas", HTMLCanvasElement);
      const image = images.get(rows[at]) ?? greyImage(pictureAt(pictures, side, at), side);
      images.set(rows[at], image);
      const shown = find(button, "img", HTMLImageElement);
      if (shown.src !== image.src) shown.src = image.src;
      if (redrawn) paintGreys(again, pictureAt(redrawn, side, at), side);
      again.hidden = !redrawn;
      const [truth, answer] = [truths, answers].map((labels) => labels && classes[labels[at]]);
      const words = truth ? `It reads ${truth} as ${answer}` : `Picture ${at + 1}, redrawn`;
      Object.assign(button, { value: rows[at], ariaLabel: words, title: words });
      const isBrief = `${truth}${answer}`.length < 5;
      setText(find(button, "span"), isBrief ? `${truth} as ${answer}` : (answer ?? ""));
    });
    if (cell.join() !== cellShown && cell.length > 0) element.scrollIntoView({ block: "nearest" });
    cellShown = cell.join();
  });
}
