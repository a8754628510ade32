const ARRAYS = {
  i1: Int8Array,
  u1: Uint8Array,
  u2: Uint16Array,
  u4: Uint32Array,
  f4: Float32Array,
};
const decoder = new TextDecoder();

/**
 * Spell out a curve's losses (see playground/experiment/curve.py).
 * @param {Record<string, any>} curve
 */
function withLosses({ losses, levels, logScale, testLevels, testScale, ...rest }) {
  /** @type {(steps: Uint16Array, scale: number[]) => Float32Array} */
  const decode = (steps, [least, step]) =>
    Float32Array.from(steps, (each) => Math.exp(least + step * each));
  const test = testLevels && decode(testLevels, testScale);
  if (losses) return { ...rest, mean: losses, test };
  const [all, spans] = [decode(levels, logScale), levels.length / 3];
  const [low, high, mean] = [0, 1, 2].map((at) => all.subarray(at * spans, (at + 1) * spans));
  return { ...rest, low, high, mean, test };
}

/**
 * Read a frame's packets (see playground/packing.py). Arrays are views, not copies.
 * @param {ArrayBuffer} buffer
 * @returns {Record<string, any>} Each packet's fields, under the name of its part.
 */
export function readFrame(buffer) {
  /** @type {Record<string, any>} */
  const parts = {};
  let at = 0;
  while (at < buffer.byteLength) {
    const length = new DataView(buffer).getUint32(at, true);
    const { values, arrays } = JSON.parse(decoder.decode(new Uint8Array(buffer, at + 4, length)));
    at += 4 + length;
    for (const [name, [type, count]] of Object.entries(arrays)) {
      values[name] = new ARRAYS[/** @type {keyof typeof ARRAYS} */ (type)](buffer, at, count);
      at += Math.ceil(values[name].byteLength / 4) * 4;
    }
    parts[values.part] = values.part.startsWith("curve") ? withLosses(values) : values;
  }
  return parts;
}

/**
 * The packets that one field holds. They are copied, since arrays have to start at a round place.
 * @param {Uint8Array} [bytes]
 */
export function readPackets(bytes) {
  return bytes ? readFrame(bytes.slice().buffer) : {};
}
