/** Play, Step, Reset and speed, with the figures and the status beside them. */

import { find, setData, setText } from "draw/dom";
import { setProse } from "draw/prose";

const LONGEST_HEADLINE = 50;
const NOT_ONLINE = {
  connecting: document.body.dataset.site ? "Loading…" : "Connecting…",
  stalled: "The server is not answering. This page will go on from here when it does.",
  offline: "The connection is lost. Reconnecting, to go on from here.",
  full: "The server is full. This page will get in by itself as soon as there is room.",
  resting: "Resting, to leave room for others. Move the pointer or press a key to go on.",
};

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const play = find(element, "#play");
  const [playLabel, status] = [find(play, "span"), find(element, "#status")];

  /** @param {string} text */
  function say(text) {
    setProse(status, text);
    status.classList.toggle("long", text.length > LONGEST_HEADLINE);
  }

  /** @param {boolean} playing */
  function showPlaying(playing) {
    setData(play, "command", playing ? "pause" : "play");
    setText(playLabel, playing ? "Pause" : "Play");
  }
  for (const button of element.querySelectorAll("[data-command]")) {
    button.addEventListener("click", () => {
      const type = String(button.getAttribute("data-command"));
      send({ type });
      if (button === play) showPlaying(type === "play");
    });
  }

  store.watch(["connection"], ({ connection }) => {
    if (connection === "online") return;
    setData(status, "state", connection === "connecting" ? connection : "offline");
    say(NOT_ONLINE[connection]);
  });
  store.watch(["progress", "connection", "settled"], ({ progress, connection, settled }) => {
    if (connection !== "online") return;
    setData(status, "state", progress.state);
    say(progress.message);
    if (settled) showPlaying(progress.playing);
  });

  store.watch(["tab", "connection"], ({ tab, connection }) => {
    if (connection === "online" && tab.watching === "empty") say("Nothing to show yet");
  });

  const speed = find(element, "#speed", HTMLInputElement);
  const speedText = find(element, "#speed-text");
  const speeds = String(speed.dataset.values).split(",");
  /** @param {string} value */
  function showSpeed(value) {
    const figure = Number(value).toLocaleString("en");
    setText(speedText, value === "max" ? value : `${figure}/s`);
    speed.ariaValueText = value === "max" ? value : `${figure} epochs a second`;
    speed.parentElement?.style.setProperty(
      "--place",
      String(speed.valueAsNumber / Number(speed.max)),
    );
  }
  speed.addEventListener("input", () => {
    showSpeed(speeds[speed.valueAsNumber]);
    send({ type: "set", values: { speed: speeds[speed.valueAsNumber] } });
  });
  store.watch(["setup", "settled"], ({ setup: { values }, settled }) => {
    if (!settled) return;
    speed.valueAsNumber = speeds.findIndex(
      (each) => each === "max" || Number(each) >= Number(values.speed),
    );
    showSpeed(values.speed);
  });
}
