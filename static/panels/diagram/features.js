/** The switches, beside the diagram, for the network's input features. */

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const boxes = [...element.querySelectorAll("input")];
  element.addEventListener("change", () => {
    const features = boxes.filter((box) => box.checked).map((box) => box.value);
    send({ type: "set", values: { features } });
  });
  store.watch(["data", "settled"], ({ data, settled }) => {
    element.hidden = data.possibleFeatures.length === 0;
    for (const box of boxes) {
      if (settled) box.checked = data.features.includes(box.value);
      box.closest("label")?.toggleAttribute("hidden", !data.possibleFeatures.includes(box.value));
      box.disabled = data.features.join() === box.value; // A network needs at least one.
    }
  });
}
