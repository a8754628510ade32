/** A slider over each hidden layer, and a button to add a layer in each gap. */

import { sizeSlider } from "controls/size-slider";
import { find, setText, trackSize } from "draw/dom";

const WIDTH = { cramped: 80, least: 118, most: 164 };

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const template = find(element, "template", HTMLTemplateElement);
  const firstAdd = find(element, ".add-layer", HTMLButtonElement);
  /** @type {number[]} */
  let hidden = [];
  /** @type {string[]} Empty unless the layers differ. */
  let ownActivations = [];
  /** @type {ReturnType<typeof createControl>[]} */
  const controls = [];

  /**
   * @param {HTMLButtonElement} button
   * @param {number} layer
   */
  function wireAdd(button, layer) {
    button.ariaLabel = `Add a hidden layer at position ${layer + 1}`;
    button.addEventListener("click", () => {
      // As wide as its neighbour, it has room for everything that passes through it.
      send({ type: "insert", layer, size: Math.max(2, hidden[layer - 1] ?? hidden[0] ?? 4) });
    });
  }

  /** @param {number} layer */
  function createControl(layer) {
    const parts = document.importNode(template.content, true);
    const box = find(parts, ".layer");
    const input = find(box, "input", HTMLInputElement);
    const [count, remove] = [find(box, ".count"), find(box, ".remove-layer")];
    const add = element.appendChild(/** @type {HTMLButtonElement} */ (firstAdd.cloneNode(true)));
    add.before(box);
    wireAdd(add, layer + 1);
    input.ariaLabel = `Hidden layer ${layer + 1} size`;
    remove.ariaLabel = `Remove hidden layer ${layer + 1}`;
    remove.addEventListener("click", () => send({ type: "remove", layer }));
    count.addEventListener("click", () => store.update({ openLayer: { layer } }));
    const slider = sizeSlider(input, {
      show(size, place) {
        setText(count, `${size} ${ownActivations[layer] ?? (size === 1 ? "unit" : "units")}`);
        box.style.setProperty("--place", String(place));
      },
      drag: (size) => send({ type: "resize", layer, size, drag: true }),
      release: () => send({ type: "release" }),
    });
    return { box, add, slider };
  }

  /**
   * Where layers stand closer than a slider is wide, the sliders take turns on several tiers.
   * @param {import("frames").Layout} layout
   */
  function arrange(layout) {
    const centres = layout.centres.map((x) => (x * area.width) / layout.width);
    const pitch = centres[1] - centres[0];
    const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
    // A phone has no height to spare, so two sliders squeeze in side by side.
    const least = hidden.length === 2 && ownActivations.length === 0 ? WIDTH.cramped : WIDTH.least;
    const tiers = Math.min(Math.ceil((least * rem) / pitch), Math.max(1, hidden.length));
    const width = Math.min(
      WIDTH.most * rem,
      tiers * pitch - 2,
      2 * centres[1],
      2 * (area.width - centres[hidden.length]),
    );
    element.classList.toggle("compact", width < WIDTH.least * rem);
    element.style.setProperty("--tiers", String(tiers));
    element.style.setProperty("--pitch", `${pitch}px`);
    element.style.setProperty("--width", `${width}px`);
    controls.forEach(({ box }, layer) => {
      box.style.left = `${centres[layer + 1]}px`;
      box.style.setProperty("--tier", String(layer % tiers));
    });
    [firstAdd, ...controls.map(({ add }) => add)].forEach((button, gap) => {
      button.style.left = `${centres[gap] + pitch / 2}px`;
      button.disabled = hidden.length >= Number(element.dataset.maxLayers);
    });
  }

  wireAdd(firstAdd, 0);
  const redraw = store.watch(["setup", "settled", "layout"], ({ setup, settled, layout }) => {
    hidden = setup.values.hidden.split(",").filter(Boolean).map(Number);
    ownActivations = setup.values.activation.includes(",")
      ? setup.values.activation.split(",").map((name) => name.split("-")[0])
      : [];
    const known = controls.length;
    while (controls.length < hidden.length) controls.push(createControl(controls.length));
    for (const { box, add } of controls.splice(hidden.length)) {
      if (box.contains(document.activeElement)) (controls.at(-1)?.add ?? firstAdd).focus();
      box.remove();
      add.remove();
    }
    controls.forEach(({ slider }, layer) => {
      if (settled || layer >= known) slider.follow(hidden[layer]);
    });
    arrange(layout);
  });
  const area = trackSize(element, redraw);
  store.watch(["connection"], ({ connection }) => {
    // A disabled slider hears no more of its pointer, so its drag has to be ended for it.
    if (connection !== "online") for (const { slider } of controls) slider.release();
  });
}
