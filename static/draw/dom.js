/**
 * The element that the page's template must hold.
 * @template {Element} [Kind=HTMLElement]
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function find(parent, selector, kind) {
  const element = parent.querySelector(selector);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`No ${selector} on the page`);
  return /** @type {Kind} */ (element);
}

/**
 * Writing the same text again would cost a layout, and make a screen reader repeat it.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Add or remove children at the end. The rest stay, so they keep the focus and what is typed.
 * @param {Element} parent
 * @param {number} count
 * @param {(at: number) => Element} create
 */
export function setChildCount(parent, count, create) {
  while (parent.children.length > count) parent.lastElementChild?.remove();
  while (parent.children.length < count) parent.append(create(parent.children.length));
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {string} value
 */
export function setData(element, name, value) {
  if (element.dataset[name] !== value) element.dataset[name] = value;
}

/**
 * An element's size, kept up to date without the forced layouts that measuring would cost.
 * @param {Element} element
 * @param {() => void} onChange
 */
export function trackSize(element, onChange) {
  const size = { width: element.clientWidth, height: element.clientHeight };
  new ResizeObserver(() => {
    Object.assign(size, { width: element.clientWidth, height: element.clientHeight });
    onChange();
  }).observe(element);
  return size;
}

/**
 * Where a mouse hovers over an element, or a finger last touched it.
 * @param {HTMLElement} element
 * @param {(at: Pointer | null) => void} onChange
 * @typedef {{x: number, y: number, pageX: number, pageY: number}} Pointer
 */
export function trackPointer(element, onChange) {
  /** @param {PointerEvent} event */
  const move = ({ clientX, clientY, pageX, pageY }) => {
    const box = element.getBoundingClientRect();
    onChange({ x: clientX - box.left, y: clientY - box.top, pageX, pageY });
  };
  // Capturing puts this before `move`, so a touch on the element itself still shows.
  document.addEventListener("pointerdown", () => onChange(null), { capture: true });
  element.addEventListener("pointerdown", move);
  element.addEventListener("pointermove", move);
  element.addEventListener("pointercancel", () => onChange(null));
  element.addEventListener(
    "pointerleave",
    (event) => event.pointerType !== "touch" && onChange(null),
  );
}

/** @type {Record<string, number[] | undefined>} Each arrow key's step across and down. */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/**
 * Whether a paste here is meant for a text box, other than the caller's own.
 * @param {EventTarget | null} target
 * @param {Element} own
 */
export function isTyping(target, own) {
  return target !== own && target instanceof Element && target.matches("textarea, [type=text]");
}
