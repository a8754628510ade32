/** A recording's Play button and position slider. */

import { find, setData, setText } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const [play, position] = [find(element, "#play"), find(element, "input", HTMLInputElement)];
  play.addEventListener("click", () => send({ type: String(play.dataset.command) }));
  position.addEventListener("input", () => send({ type: "seek", frame: position.valueAsNumber }));
  store.watch(["replay", "progress"], ({ replay: { at, last, isPlaying }, progress }) => {
    setData(play, "command", isPlaying ? "pause" : "play");
    setText(find(play, "span"), isPlaying ? "Pause" : "Play");
    Object.assign(position, { max: last, value: at, ariaValueText: `Epoch ${progress.epoch}` });
    position.parentElement?.style.setProperty("--place", String(last ? at / last : 1));
    play.toggleAttribute("disabled", last === 0);
  });
}
