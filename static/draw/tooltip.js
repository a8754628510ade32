import { setText } from "draw/dom";

const GAP = 14;
const MARGIN = 8;

/**
 * Put a fixed element by a point on the page, within the window.
 * @param {HTMLElement} element
 * @param {Anchor} at
 * @typedef {{pageX: number, pageY: number, height?: number}} Anchor With the height of what is above it.
 */
export function placeNear(element, { pageX, pageY, height = 2 * GAP }) {
  const { offsetWidth, offsetHeight } = element;
  const { clientWidth, clientHeight } = document.documentElement;
  const left = Math.min(pageX - scrollX + GAP, clientWidth - offsetWidth - MARGIN);
  const below = pageY - scrollY + GAP;
  const top = below + offsetHeight > clientHeight ? below - offsetHeight - height - MARGIN : below;
  element.style.translate = [left, top]
    .map((each) => `${Math.round(Math.max(MARGIN, each))}px`)
    .join(" ");
}

/** @param {HTMLElement} [picture] */
export function createTooltip(picture) {
  const element = document.body.appendChild(document.createElement("div"));
  const title = element.appendChild(document.createElement("span"));
  const value = element.appendChild(document.createElement("strong"));
  if (picture) element.prepend(picture);
  Object.assign(element, { className: "tooltip", role: "tooltip", hidden: true });

  return {
    /**
     * @param {Anchor} at
     * @param {string} text
     * @param {string} [figure]
     */
    show(at, text, figure = "") {
      setText(title, text);
      setText(value, figure);
      element.hidden = false;
      placeNear(element, at);
    },

    hide() {
      element.hidden = true;
    },
  };
}
