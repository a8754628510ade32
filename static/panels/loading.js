/** On a static site: how far Python has loaded, and what waits for it. */

import { find, setText } from "draw/dom";

const FAILURES = {
  download: "Python did not download. Trying again…",
  start: "Python could not start in this browser. A newer Chrome, Firefox or Safari can run it.",
};

/** @type {import("types").Mount} */
export function mount(element, store) {
  const bar = find(element, "progress", HTMLProgressElement);
  store.watch(["loading", "connection"], ({ loading, connection }) => {
    element.hidden = !loading;
    if (!loading) return;
    const { fraction, isAwaited, failure } = loading;
    const stage = fraction < 1 ? "loads" : "starts";
    let text = `The playground runs in your browser. Please wait while Python ${stage}.`;
    if (connection === "online") {
      text = isAwaited
        ? `What you asked for will be done as soon as Python ${stage}.`
        : `This is a recording. It goes live as soon as Python ${stage}.`;
    }
    setText(find(element, "p"), failure ? FAILURES[failure] : text);
    bar.hidden = Boolean(failure);
    if (fraction < 1) bar.value = fraction;
    else bar.removeAttribute("value");
  });
}
