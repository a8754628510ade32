/**
 * What panels are given. The parts of a frame are typed once, in `playground/frames.py`.
 *
 * @import { Frame } from "frames"
 *
 * @typedef {object} Curve A `PackedCurve` with its losses spelled out.
 * @property {number} epoch
 * @property {number} width Epochs in each span.
 * @property {number | null} firstRight
 * @property {Float32Array | number[]} mean
 * @property {Float32Array} [low]
 * @property {Float32Array} [high]
 * @property {Float32Array} [test]
 * @property {Float32Array} [validation]
 * @property {import("frames").Spans} [validationSpans]
 * @property {number} [best] The epoch with the lowest validation loss.
 *
 * @typedef {object} PageState What the page knows that is not in a frame.
 * @property {Curve} curve
 * @property {{at: number, last: number, isPlaying: boolean}} replay
 * @property {{part: import("draw/parts").Part, at: import("draw/dom").Pointer} | null} picked
 * @property {{layer: number}} openLayer
 * @property {{address: string}} visit An address to go to.
 * @property {import("draw/geometry").Placed} placed The diagram's units, at its present size.
 * @property {"connecting" | "online" | "stalled" | "offline" | "full" | "resting"} connection
 * @property {{fraction: number, isAwaited: boolean, failure?: "download" | "start"} | null} loading
 *   On a static site, how much of Python has come, and whether something that was asked for waits for it.
 * @property {boolean} settled No command awaits its answer, so controls may follow the frame.
 * @property {string[]} problems
 * @property {import("draw/colour").Theme} theme
 *
 * @typedef {Omit<Frame, "curve"> & PageState} State
 * @typedef {{type: string} & Record<string, unknown>} Command
 * @typedef {(command: Command) => void} Send
 * @typedef {ReturnType<typeof import("store").createStore>} Store
 * @typedef {(element: HTMLElement, store: Store, send: Send) => void} Mount
 */
export {};
