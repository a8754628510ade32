/** The classes of one's own doodles, each with its name, and the drawings that have been added. */

import { withText } from "draw/cells";
import { find, setChildCount } from "draw/dom";
import { greyImage, pictureAt } from "draw/pixels";

const [FEWEST, MOST] = [2, 10];

/**
 * A button for each drawing, which removes it.
 * @param {import("frames").Pictures} pictures
 * @param {import("types").Send} send
 */
export function drawingButtons({ drawings = [], first, side = 0, classes = [] }, send) {
  return drawings.map(([label, drawing], at) => {
    const ariaLabel = `Remove a drawing of ${classes[label]}`;
    const button = withText("button", "", { type: "button", className: "picture", ariaLabel });
    button.dataset.help = `A drawing of ${classes[label]}. Press it to remove it.`;
    if (first) button.append(greyImage(pictureAt(first, side, at), side));
    button.addEventListener("click", () => send({ type: "remove-example", label, drawing }));
    return button;
  });
}

/**
 * @param {HTMLElement} element
 * @param {import("types").Send} send
 * @param {(label: number) => void} addTo
 * @returns {(pictures: import("frames").Pictures) => void}
 */
export function wireDoodleClasses(element, send, addTo) {
  const [list, more] = [find(element, "ul"), find(element, "#add-class", HTMLButtonElement)];
  const template = find(element, "template", HTMLTemplateElement);
  more.addEventListener("click", () => send({ type: "name-class" }));

  /** @param {number} label */
  function createRow(label) {
    const row = find(document.importNode(template.content, true), "li");
    const box = find(row, "input", HTMLInputElement);
    box.ariaLabel = `Name of class ${label + 1}`;
    box.addEventListener("change", () => send({ type: "name-class", label, name: box.value }));
    find(row, ".add").addEventListener("click", ({ detail }) => detail < 2 && addTo(label));
    find(row, ".remove").addEventListener("click", ({ detail }) => {
      if (detail < 2) send({ type: "name-class", label }); // The next row moves under the pointer.
    });
    return row;
  }

  return (pictures) => {
    const { classes = [], drawings = [] } = pictures;
    const buttons = drawingButtons(pictures, send);
    setChildCount(list, classes.length, createRow);
    classes.forEach((name, label) => {
      const row = list.children[label];
      const box = find(row, "input", HTMLInputElement);
      if (box !== document.activeElement || box.defaultValue !== name) box.value = name;
      box.defaultValue = name;
      find(row, ".add").ariaLabel = `Add to class ${label + 1}`;
      const remove = find(row, ".remove", HTMLButtonElement);
      [remove.ariaLabel, remove.disabled] = [`Remove class ${label + 1}`, classes.length <= FEWEST];
      find(row, ".strip").replaceChildren(...buttons.filter((_, at) => drawings[at][0] === label));
    });
    more.hidden = classes.length >= MOST;
  };
}
