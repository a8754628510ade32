/** The dialog for one whole layer: its activation, and its weights and biases as text. */

import { wireDialog } from "controls/dialog";
import { find, setText } from "draw/dom";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const dialog = find(element, "dialog", HTMLDialogElement);
  const [layer, activation] = ["layer", "activation"].map((name) =>
    find(dialog, `#matrices-${name}`, HTMLSelectElement),
  );
  const [weights, biases] = ["weights", "biases"].map((name) =>
    find(dialog, `#matrices-${name}`, HTMLTextAreaElement),
  );
  const open = wireDialog(dialog, store);
  /** @type {number[]} */
  let sizes = [];
  /** @type {string[]} */
  let activations = [];
  /** @type {Map<number, {layer: number, weights: string, biases: string}>} What has been typed. */
  const edits = new Map();
  const typed = () => ({
    layer: layer.selectedIndex,
    weights: weights.value,
    biases: biases.value,
  });
  for (const box of [weights, biases]) {
    box.addEventListener("input", () => edits.set(layer.selectedIndex, typed()));
  }

  function load() {
    const at = layer.selectedIndex;
    const isHidden = at < sizes.length - 2;
    find(dialog, ".activation").hidden = !isHidden;
    if (isHidden) activation.value = activations[at] ?? activations[0];
    setText(
      find(dialog, ".shape"),
      `${sizes[at]} × ${sizes[at + 1]}: a row for each input, a column for each unit`,
    );
    const edit = edits.get(at);
    [weights.value, biases.value] = [edit?.weights ?? "", edit?.biases ?? ""];
    if (!edit) send({ type: "matrices", layer: at });
  }

  store.watch(["network", "setup"], ({ network, setup }) => {
    sizes = network.sizes;
    activations = setup.values.activation.split(",");
  });
  store.watch(["openLayer"], ({ openLayer }) => {
    const hidden = sizes.slice(2).map((_, at) => `Hidden layer ${at + 1}`);
    layer.replaceChildren(...[...hidden, "Output layer"].map((name) => new Option(name)));
    layer.selectedIndex = openLayer.layer;
    edits.clear();
    open();
    send({ type: "pause" }); // Or the numbers would be out of date at once.
    load();
  });
  store.watch(["matrices"], ({ matrices }) => {
    if (matrices.layer !== layer.selectedIndex || edits.has(matrices.layer)) return;
    [weights.value, biases.value] = [matrices.weights, matrices.biases];
  });

  let applying = false;
  layer.addEventListener("change", load);
  activation.addEventListener("change", () => {
    const names = sizes.slice(2).map((_, at) => activations[at] ?? activations[0]);
    send({
      type: "set",
      values: { activation: names.with(layer.selectedIndex, activation.value) },
    });
  });
  find(dialog, ".primary").addEventListener("click", () => {
    applying = true;
    const [first = typed(), ...others] = edits.values();
    send({ type: "paste", ...first, others });
  });
  store.watch(["settled"], ({ settled }) => {
    if (!(settled && applying)) return;
    applying = false;
    if (!find(dialog, ".problem").textContent) dialog.close();
  });
}
