/**
 * A range input for a layer's size. Its value is the size itself, for keyboards and screen
 * readers; a pointer moves along a scale of our own, on which small sizes get most of the room.
 */

/** Sizes that a pointer can land on, each with its place along the track. */
const STOPS = [
  [1, 0],
  [2, 0.13],
  [3, 0.26],
  [4, 0.39],
  [5, 0.5],
  [6, 0.57],
  [7, 0.63],
  [8, 0.69],
  [10, 0.74],
  [12, 0.775],
  [16, 0.81],
  [24, 0.845],
  [32, 0.88],
  [48, 0.91],
  [64, 0.94],
  [96, 0.97],
  [128, 1],
];
const THUMB = 16;
/** A finger must go this far sideways first; until then it may be scrolling the page. */
const FINGER_SLACK = 6;
/** The browser moves the input too, along its own even scale, until a little after a touch. */
const TOUCH_ECHO_MS = 300;
/** Key presses this close together are one gesture. */
const KEY_PAUSE_MS = 600;

/** A layer from Python or from a file may be wider. Its slider then reaches further. */
const WIDE_STOPS = [
  ...STOPS.map(([size, place]) => [size, 0.76 * place]),
  ...[192, 256, 384, 512, 768, 1024].map((size, at) => [size, 0.8 + 0.04 * at]),
];

/**
 * @param {number[][]} stops
 * @param {number} size
 */
function placeOf(stops, size) {
  const above = Math.max(
    1,
    stops.findIndex(([stop]) => stop >= size),
  );
  const [[low, from], [high, to]] = [stops[above - 1], stops[above]];
  return from + ((to - from) * (size - low)) / (high - low);
}

/**
 * @param {HTMLInputElement} input
 * @param {{show: (size: number, place: number) => void, drag: (size: number) => void, release: () => void}} on
 */
export function sizeSlider(input, on) {
  let size = input.valueAsNumber;
  let stops = STOPS;
  let changed = false;
  let timer = 0;
  let deafUntil = 0;
  /** @type {{id: number, size: number, offset: number, slackFrom: number | null} | null} */
  let grip = null;

  /** @param {number} next */
  function show(next) {
    size = next;
    if (size > STOPS[STOPS.length - 1][0]) stops = WIDE_STOPS;
    input.max = String(stops[stops.length - 1][0]);
    input.value = String(size);
    on.show(size, placeOf(stops, size));
  }

  /** @param {number} next */
  function drag(next) {
    if (next === size) return;
    show(next);
    changed = true;
    on.drag(size);
  }

  function release() {
    clearTimeout(timer);
    grip = null;
    if (changed) on.release();
    changed = false;
  }

  /** @param {PointerEvent} event */
  function pointerPlace({ clientX }) {
    const { left, width } = input.getBoundingClientRect();
    const track = width - THUMB;
    return { place: (clientX - left - THUMB / 2) / track, thumb: THUMB / 2 / track };
  }

  /** @param {PointerEvent} event */
  function onPointer(event) {
    if (grip?.id !== event.pointerId) return;
    const isSlack =
      grip.slackFrom !== null && Math.abs(event.clientX - grip.slackFrom) < FINGER_SLACK;
    if (isSlack && event.type !== "pointerup") return;
    grip.slackFrom = null;
    const place = pointerPlace(event).place - grip.offset;
    /** @param {number} each */
    const distance = (each) => Math.abs(placeOf(stops, each) - place);
    // The size that the drag began with is always a stop, so that there is a way back to it.
    drag(
      stops.reduce((best, [stop]) => (distance(stop) < distance(best) ? stop : best), grip.size),
    );
  }

  input.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || input.matches(":disabled")) return;
    event.preventDefault();
    release();
    input.focus({ preventScroll: true });
    input.setPointerCapture(event.pointerId);
    const { place, thumb } = pointerPlace(event);
    const offset = place - placeOf(stops, size);
    const slackFrom = event.pointerType === "touch" ? event.clientX : null;
    grip = { id: event.pointerId, size, offset: Math.abs(offset) <= thumb ? offset : 0, slackFrom };
    onPointer(event);
  });
  input.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("pointermove", onPointer);
  input.addEventListener("pointerup", onPointer);
  for (const type of ["touchmove", "touchend"]) {
    const goDeaf = () => {
      deafUntil = performance.now() + TOUCH_ECHO_MS;
    };
    input.addEventListener(type, goDeaf, { passive: true });
  }
  input.addEventListener("lostpointercapture", release);
  input.addEventListener("blur", release);
  input.addEventListener("input", () => {
    if (grip || performance.now() < deafUntil) return show(size);
    drag(input.valueAsNumber);
    clearTimeout(timer);
    timer = setTimeout(release, KEY_PAUSE_MS);
  });

  return {
    release,
    /** @param {number} actual The layer's size in the frame; a gesture in progress knows better. */
    follow: (actual) => grip || changed || show(actual),
  };
}
