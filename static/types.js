/**
 * The parts of a frame, as the server builds them, and what panels are given.
 *
 * @typedef {object} Setup
 * @property {string} address
 * @property {Record<string, string>} values Each setting, spelled as its control spells it.
 *
 * @typedef {object} Table
 * @property {string} name
 * @property {string} digest
 * @property {boolean} hasRows
 * @property {{name: string, values?: string[], typical?: string}[]} columns The inputs.
 * @property {string} target
 * @property {string[]} travels What others get of it, even without its rows.
 * @property {string[]} classes
 * @property {{places: number[], texts: string[]}[]} axisTicks
 *
 * @typedef {object} Upload
 * @property {"idle" | "arriving" | "reading" | "ready" | "failed" | "used"} state
 * @property {number} ticket
 * @property {string} name
 * @property {"open" | "predict"} purpose
 * @property {number} size
 * @property {number} received
 * @property {number} [share] Of the reading that is done.
 * @property {string} [problem]
 * @property {string} [digest]
 * @property {string[]} [sheets]
 * @property {Record<string, unknown>} [found] How it was read.
 * @property {{name: string, role: string, remark: string, examples: string}[]} [columns]
 * @property {string} [target]
 * @property {{label: string, columns: string[]}[]} [candidates] If the target is in doubt.
 * @property {string} [task]
 * @property {number[]} [markers]
 * @property {string[]} [notes]
 * @property {string} [outline] Only if it can be trained on.
 * @property {boolean} [suitsNetwork]
 *
 * @typedef {object} Data
 * @property {Table | null} table For one's own rows.
 * @property {string} name
 * @property {string[]} options The settings that apply to this data.
 * @property {"flags" | "classes" | "values"} task
 * @property {boolean} isTruthTable
 * @property {string[]} rawNames
 * @property {string[]} inputNames The network's inputs: the raw ones, or features of them.
 * @property {string[]} outputNames
 * @property {string[]} features
 * @property {string[]} possibleFeatures
 * @property {[number, number]} view
 * @property {number[]} ticks
 * @property {[number, number]} outputRange
 * @property {boolean} hasSurface
 * @property {[number, number]} axes The raw inputs along which maps are drawn.
 * @property {number[]} rest Where the other raw inputs are held.
 * @property {string} formula
 * @property {string[]} impossible Choices of output and loss that do not suit it.
 * @property {Int8Array} inputMaps
 * @property {number} inputSide
 * @property {Float32Array} raw
 * @property {Uint8Array} roles
 * @property {Float32Array} targets
 *
 * @typedef {object} Progress
 * @property {string} state
 * @property {string} message
 * @property {boolean} playing
 * @property {{cause: string, remedy: string, units: [number, number][], control: string}} [hint]
 * @property {string} milestone
 * @property {"seed" | "carried" | "edited"} origin
 * @property {number} epoch
 * @property {string} loss
 * @property {string} accuracy
 *
 * @typedef {object} Answers
 * @property {Float32Array} [outputs] For a truth table.
 * @property {Uint8Array} [grades] For a truth table: 0 wrong, 1 right, 2 within 0.1, 3 unknown.
 * @property {Uint8Array} [winners]
 * @property {string[][]} tallies
 * @property {number[][]} [confusion]
 * @property {string[]} heads
 * @property {string} [scoredOn]
 * @property {string} [losses] On the training and the test rows, as a sentence.
 * @property {number} [parameters]
 * @property {string} [chosen] The settings that were chosen from the data, as a sentence.
 * @property {string[][]} [byClass] Each class's name, recall and precision.
 * @property {Float32Array} [actual]
 * @property {Float32Array} [predicted]
 *
 * @typedef {object} Network
 * @property {number[]} sizes
 * @property {number[]} shown How many of `edges` and `weights` belong to each layer.
 * @property {Uint32Array} [edges] Left out when all are shown, in order.
 * @property {Float32Array} weights
 * @property {Float32Array} biases
 * @property {[number, number][]} off
 * @property {string} [lineMeans] What `signals` are, which then replace the weights.
 * @property {string} [lineNote]
 * @property {number[]} [probe]
 * @property {string} [answer]
 * @property {number | null} [winner]
 * @property {Float32Array} [values]
 * @property {Int8Array} [shades]
 * @property {Float32Array} [signals]
 *
 * @typedef {object} Maps
 * @property {number[]} sizes
 * @property {number} side
 * @property {Int8Array} units
 * @property {number} [surfaceSide]
 * @property {Int8Array} [surface]
 * @property {Uint8Array} [winners]
 * @property {Float32Array} [line] In place of a surface, for one input.
 *
 * @typedef {object} Curve
 * @property {number} epoch
 * @property {number} width Epochs in each span.
 * @property {number | null} firstRight
 * @property {Float32Array} mean
 * @property {Float32Array} [low]
 * @property {Float32Array} [high]
 * @property {Float32Array} [test]
 *
 * @typedef {object} Study The open tab; the rest is for step by step, then for hidden space.
 * @property {string} tab
 * @property {number} [stage]
 * @property {number} [stages]
 * @property {string} [phase]
 * @property {string} [summary]
 * @property {number} [row]
 * @property {string[]} [rows]
 * @property {string} [subject]
 * @property {string[]} [lines]
 * @property {string[][]} [gathering]
 * @property {number} [layer]
 * @property {number[]} [units]
 * @property {Float32Array} [points]
 * @property {Float32Array} [grid]
 * @property {number} [perLine]
 * @property {Uint8Array} [labels]
 * @property {string} [caption]
 *
 * @typedef {object} Starts Empty until some are trained.
 * @property {string} [summary]
 * @property {number} [total]
 * @property {boolean} [isRunning]
 * @property {number} [epochs]
 * @property {Uint16Array} [needed] For each finished start: the epochs that it took, or 0.
 * @property {{sizes: number[], rates: number[], seeds: number} | null} [grid]
 * @property {number[]} [sampled] The epochs at which `curves` are taken.
 * @property {Float32Array} [curves]
 *
 * @typedef {object} Context
 * @property {{title: string, note: string}} caption
 * @property {string | null} presents The key of the room that this tab presents to.
 * @property {string | null} presents_rows_of
 * @property {string | null} forked_from
 *
 * @typedef {object} Tab
 * @property {string} address
 * @property {"computer" | "network" | "anyone"} reach Who can open this server's links.
 * @property {Context} [context]
 * @property {boolean} [isRecording]
 * @property {boolean} [showsRows] To its room.
 * @property {number} [audience]
 * @property {"live" | "away" | "ended" | "empty"} [watching]
 *
 * @typedef {object} Share
 * @property {string} url
 * @property {string} title
 * @property {string} embed
 * @property {string} promise
 * @property {string} [key] For a stored link.
 * @property {string} [qr] For a stored link.
 *
 * @typedef {object} State
 * @property {Tab} tab
 * @property {Study} study
 * @property {Upload} upload
 * @property {{name: string, bytes: Uint8Array<ArrayBuffer>}} download
 * @property {{shares?: [string, number][]}} importance
 * @property {{at: number, last: number, isPlaying: boolean}} replay
 * @property {import("draw/geometry").Margin[]} margins
 * @property {Starts} starts
 * @property {Partial<Record<"xs" | "ys" | "losses" | "path", Float32Array>> & {caption?: string}} landscape
 * @property {{marks: [number, string][], undoes: string | null, at: number | null}} timeline
 * @property {{curve: Curve, label: string, colour: string}[]} pins
 * @property {Context["caption"]} caption
 * @property {{unit: number[] | null, side?: number, shades?: Int8Array}} focus
 * @property {{weights: string, biases: string}} matrices
 * @property {{part: import("draw/parts").Part, at: import("draw/dom").Pointer} | null} picked
 * @property {{layer: number}} openLayer
 * @property {Share} share
 * @property {{key: string}} unshared
 * @property {{url: string, qr: string}} invitation
 * @property {Answers} answers
 * @property {Setup} setup
 * @property {Data} data
 * @property {Progress} progress
 * @property {Network} network
 * @property {Maps} maps
 * @property {Curve} curve
 * @property {"connecting" | "online" | "offline" | "full" | "resting"} connection
 * @property {boolean} settled No command awaits its answer, so controls may follow the frame.
 * @property {string[]} problems
 * @property {import("draw/colour").Theme} theme
 *
 * @typedef {{type: string} & Record<string, unknown>} Command
 * @typedef {(command: Command) => void} Send
 * @typedef {ReturnType<typeof import("store").createStore>} Store
 * @typedef {(element: HTMLElement, store: Store, send: Send) => void} Mount
 */
export {};
