/** The epoch, the loss and the score, for the frame on screen. */

import { find, setText } from "draw/dom";
import { setProse } from "draw/prose";

/** @type {import("types").Mount} */
export function mount(element, store) {
  const [epoch, loss, accuracy] = ["#epoch", "#loss", "#accuracy"].map((id) => find(element, id));
  store.watch(["progress"], ({ progress }) => {
    setText(epoch, String(progress.epoch));
    epoch.classList.toggle("long", progress.epoch >= 1e6);
    setText(loss, progress.loss);
    setText(accuracy, progress.accuracy);
  });
  store.watch(["data"], ({ data }) => {
    setProse(find(element, "#score-name"), `Training ${data.scoreName.replace("Acc", "acc")}`);
  });
}
