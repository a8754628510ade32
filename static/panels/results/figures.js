/** The epoch, the loss and the score, for the frame on screen. */

import { find, setText } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(element, store) {
  const [epoch, loss, accuracy] = ["#epoch", "#loss", "#accuracy"].map((id) => find(element, id));
  store.watch(["progress"], ({ progress }) => {
    setText(epoch, String(progress.epoch));
    setText(loss, progress.loss);
    setText(accuracy, progress.accuracy);
  });
  store.watch(["data"], ({ data }) => {
    setText(find(element, "#score-name"), data.scoreName);
  });
}
