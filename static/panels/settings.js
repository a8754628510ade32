/** The controls that the template makes for declared settings, wherever they are. */

import { find, isTyping, setText } from "draw/dom";

/**
 * Wire up a list of values, a box to type one in, or a list whose last entry opens the box.
 * @param {HTMLElement} field
 * @param {(value: string) => void} choose
 * @returns {(value: string) => void} Shows a value.
 */
function wireField(field, choose) {
  const [list, box] = [field.querySelector("select"), field.querySelector("input")];

  /** @param {boolean} typing */
  function setTyping(typing) {
    if (!list || !box) return;
    [list.hidden, box.hidden] = [typing, !typing];
  }
  let shown = "";
  /** @param {string} value */
  function show(value) {
    shown = value;
    if (box && (box.hidden || !list)) box.value = value;
    if (!list) return;
    list.querySelector(".own")?.remove();
    if (![...list.options].some((option) => option.value === value)) {
      list.add(
        Object.assign(new Option(value.includes(",") ? "By layer" : value, value), {
          className: "own",
        }),
        box ? list.length - 1 : null,
      );
    }
    list.value = value;
  }

  list?.addEventListener("change", () => {
    if (list.value || !box) return choose(list.value);
    list.value = shown;
    setTyping(true);
    box.focus();
    box.select();
  });
  box?.addEventListener("change", () => choose(box.value.trim()));
  box?.addEventListener("blur", () => setTyping(false));
  box?.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") box.value = shown;
    if (list && (key === "Escape" || key === "Enter")) {
      box.blur();
      list.focus();
    }
  });
  return show;
}

/** @param {HTMLElement} row On a small screen it scrolls sideways. The page must not move. */
function revealTile(row) {
  const [tile, { left, right }] = [row.querySelector(":checked"), row.getBoundingClientRect()];
  const box = tile?.getBoundingClientRect();
  if (box && (box.left < left || box.right > right)) row.scrollBy(box.left - (left + right) / 2, 0);
}

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  /** @type {NodeListOf<HTMLElement>} */
  const fields = element.querySelectorAll("[data-setting]");
  for (const field of fields) {
    const name = String(field.dataset.setting);
    const show = wireField(field, (value) => send({ type: "set", values: { [name]: value } }));
    store.watch(["setup", "settled"], ({ setup, settled }) => settled && show(setup.values[name]));
  }

  for (const box of element.querySelectorAll("input")) {
    const name = box.dataset.toggle;
    if (!name) continue;
    box.addEventListener("change", () => send({ type: "set", values: { [name]: box.checked } }));
    store.watch(["setup", "settled"], ({ setup, settled }) => {
      if (settled) box.checked = setup.values[name] === "1";
    });
  }

  const datasets = find(element, ".settings");
  const radios = [...datasets.querySelectorAll("input")].filter(({ name }) => name === "data");
  for (const radio of radios) {
    radio.addEventListener("change", () => send({ type: "set", values: { data: radio.value } }));
  }
  store.watch(["setup"], ({ setup }) => {
    // With no hidden layer, no unit has this activation.
    find(element, 'select[name="activation"]').toggleAttribute("disabled", !setup.values.hidden);
  });
  find(element, "#resample").addEventListener("click", () => send({ type: "resample" }));
  let shown = "";
  store.watch(["data", "settled"], ({ data, settled }) => {
    if (!settled) return;
    for (const radio of radios) radio.checked = radio.value === data.name;
    if (data.name !== shown) revealTile(find(datasets, "#datasets"));
    shown = data.name;
    const own = find(datasets, "#own-data");
    own.classList.toggle("chosen", Boolean(data.table));
    setText(find(own, "span"), data.table?.name || "Your own data");
    const folded = datasets.querySelector("details :checked ~ span")?.textContent;
    setText(find(datasets, "#other-data"), folded ? `: ${folded}` : "");
    /** @type {NodeListOf<HTMLOptionElement>} */
    const choices = element.querySelectorAll('[name="output"] option, [name="loss"] option');
    for (const choice of choices) choice.disabled = data.impossible.includes(choice.value);
    setText(find(element, "#formula"), `loss = ${data.formula}`);
    /** @type {NodeListOf<HTMLElement>} */
    const options = element.querySelectorAll("[data-option]");
    for (const each of options) each.hidden = !data.options.includes(String(each.dataset.option));
    find(element, "#data-options").hidden = [...options].every((each) => each.hidden);
  });

  const foreign = find(element, "#foreign-link", HTMLInputElement);
  /** @param {string} link */
  const open = (link) => {
    foreign.value = "";
    location.hash = link.trim();
  };
  foreign.addEventListener("change", () => open(foreign.value));
  document.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text") ?? "";
    if (isTyping(event.target, foreign) || !text.includes("playground.tensorflow.org")) return;
    event.preventDefault();
    open(text);
  });
}
