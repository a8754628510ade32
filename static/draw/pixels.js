/** @import { Theme } from "draw/colour" */

/**
 * Fill a canvas with shades, one to a pixel, row by row.
 * @param {HTMLCanvasElement} canvas
 * @param {Int8Array} shades
 * @param {number} width
 * @param {Theme} theme
 * @param {Uint8Array} [classes] Each pixel's class, whose colour then replaces the scale.
 */
export function paintShades(canvas, shades, width, theme, classes) {
  const image = new ImageData(width, shades.length / width);
  const pixels = new Uint32Array(image.data.buffer);
  for (let at = 0; at < shades.length; at++) {
    pixels[at] = (classes ? theme.classPixels[classes[at]] : theme.pixels)[shades[at] & 255];
  }
  contextOf(canvas, image.width, image.height).putImageData(image, 0, 0);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function contextOf(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/**
 * Clear a canvas to draw on in CSS pixels, as sharply as the screen allows.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function blankContext(canvas, width, height) {
  const scale = devicePixelRatio;
  const context = contextOf(canvas, Math.round(width * scale), Math.round(height * scale));
  context.setTransform(scale, 0, 0, scale, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/**
 * Fill a canvas with grey pictures, one below another. With none, it is cleared.
 * @param {HTMLCanvasElement} canvas
 * @param {Uint8Array | undefined} greys
 * @param {number} side
 */
export function paintGreys(canvas, greys, side) {
  const image = new ImageData(side, greys ? greys.length / side || 1 : side);
  const pixels = new Uint32Array(image.data.buffer);
  greys?.forEach((grey, at) => {
    pixels[at] = 0xff000000 | (grey * 0x010101);
  });
  contextOf(canvas, image.width, image.height).putImageData(image, 0, 0);
}

/** @type {(greys: Uint8Array, side: number, at: number) => Uint8Array} */
export const pictureAt = (greys, side, at) => greys.subarray(at * side ** 2, (at + 1) * side ** 2);

const scratch = document.createElement("canvas");

/**
 * A picture that seldom changes is an image, since every canvas adds to the cost of each frame.
 * @param {Uint8Array} greys
 * @param {number} side
 */
export function greyImage(greys, side) {
  paintGreys(scratch, greys, side);
  return Object.assign(new Image(), { src: scratch.toDataURL(), alt: "", decoding: "sync" });
}
