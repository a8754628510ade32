/**
 * What makes the loss curve a timeline: rewinding, and pinned curves.
 * @import { Curve, Send, Store } from "types"
 */

import { withText } from "draw/cells";
import { find, setText } from "draw/dom";
import { readSession, writeSession } from "sources/storage";

const PIN_COLOURS = ["#c2571a", "#2f7fd6", "#b04fa8", "#a08a00", "#7a8794"];

/**
 * @param {HTMLElement} element
 * @param {Store} store
 * @param {Send} send
 * @param {(event: PointerEvent) => number} epochAt
 */
export function wireTimeline(element, store, send, epochAt) {
  const [stage, note] = [find(element, ".stage"), find(element, "#timeline-note")];
  const isRecording = element.closest(".recording") !== null;
  const pin = find(element, "#pin", HTMLButtonElement);
  /** @type {import("types").State["pins"]} */
  let pins = [];
  /** @type {{curve: Curve, label: string, at: number}} */
  let now;

  /** @param {number} epoch */
  const rewind = (epoch) =>
    element.closest(".watching") || send({ type: "rewind", epoch: Math.round(epoch), drag: true });
  let pressedAt = 0;
  stage.addEventListener("pointerdown", (event) => {
    stage.setPointerCapture(event.pointerId);
    pressedAt = event.clientX;
    if (event.pointerType !== "touch") rewind(epochAt(event));
  });
  stage.addEventListener("pointermove", (event) => {
    // A finger that goes straight down is scrolling the page.
    const isMeant = event.pointerType !== "touch" || Math.abs(event.clientX - pressedAt) > 6;
    if (stage.hasPointerCapture(event.pointerId) && isMeant) rewind(epochAt(event));
  });
  stage.addEventListener("keydown", (event) => {
    const step = Math.max(1, now.curve.epoch / 25);
    const to = {
      ArrowLeft: now.at - step,
      ArrowRight: now.at + step,
      Home: 0,
      End: now.curve.epoch + 1,
    }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    rewind(to);
  });

  /** @param {typeof pins} next */
  function setPins(next) {
    pins = next;
    store.update({ pins });
    if (!isRecording) writeSession("pins", JSON.stringify(pins));
    pin.disabled = pins.length === PIN_COLOURS.length;
    find(element, "#pins").replaceChildren(
      ...pins.map((each) => {
        const onclick = () => setPins(pins.filter((other) => other !== each));
        const button = withText("button", "×", {
          onclick,
          className: "chip",
          ariaLabel: `Unpin ${each.label}`,
        });
        button.dataset.help = `${each.label} (click to unpin)`;
        Object.assign(button.style, { background: each.colour, color: "#fff", border: 0 });
        return button;
      }),
    );
  }
  pin.addEventListener("click", () => {
    if (now.curve.mean.length === 0) return;
    const colour = PIN_COLOURS.find((each) => !pins.some((other) => other.colour === each)) ?? "";
    // While rewound, the label is that of the moment on screen, so the curve must end there too.
    const { width, mean } = now.curve;
    const losses = [...mean.slice(0, Math.ceil((now.at + 1) / width))];
    const curve = { epoch: now.at, width, firstRight: null, mean: losses };
    setPins([...pins, { curve, label: now.label, colour }]);
  });
  setPins(isRecording ? [] : (readSession("pins") ?? []));

  store.watch(["curve", "setup", "timeline"], ({ curve, setup, timeline }) => {
    const label =
      setup.address.replace(/points=[^&]*/, "").replaceAll("&", ", ") || "the default settings";
    now = { curve, label, at: timeline.at ?? curve.epoch };
    Object.assign(stage, { ariaValueNow: String(now.at), ariaValueMax: String(curve.epoch) });
    setText(note, timeline.note ?? "");
  });
}
