/** The switch for redrawing, and what variation does to a picture. */

import { find, setText } from "draw/dom";
import { greyImage, pictureAt } from "draw/pixels";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const redraw = find(document, "#redraw");
  redraw.addEventListener("click", () => {
    send({ type: "set", values: { redraw: redraw.ariaPressed !== "true" } });
  });
  store.watch(
    ["pictures"],
    ({ pictures: { side, isRedrawing = false, canTeach, credit = "" } }) => {
      redraw.toggleAttribute("disabled", !canTeach); // Its new network would have nothing to learn.
      [element.hidden, redraw.hidden] = [!side, !side];
      redraw.ariaPressed = String(isRedrawing);
      setText(find(document, "#credit"), credit);
    },
  );
  store.watch(["varied", "pictures"], ({ varied: { pictures }, pictures: { side } }) => {
    const count = pictures && side ? pictures.length / side ** 2 : 0;
    find(element, "figure").hidden = count === 0;
    if (!(pictures && side)) return;
    find(element, ".strip").replaceChildren(
      ...Array.from({ length: count }, (_, at) => greyImage(pictureAt(pictures, side, at), side)),
    );
  });
}
