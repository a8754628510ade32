/**
 * How a file was read, as controls. The server has the say: each change is sent, and its answer shown.
 * @import { Upload } from "frames"
 */

import { withText } from "draw/cells";
import { find, setText } from "draw/dom";
import { greyImage, pictureAt } from "draw/pixels";

const ROLES = {
  numbers: "Numbers",
  categories: "Categories",
  ignored: "Left out",
  target: "Target",
};

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} values
 */
function offer(select, values) {
  select.replaceChildren(...values.map((value) => new Option(value, value)));
}

/** @param {NonNullable<Upload["columns"]>[0]} column */
function columnRow({ name, role, remark, examples }) {
  const select = withText("select", "", { ariaLabel: `Use of ${name}` });
  select.dataset.column = name;
  select.append(...Object.entries(ROLES).map(([value, label]) => new Option(label, value)));
  select.value = role;
  const [row, cell] = [withText("tr", "", { className: role }), document.createElement("td")];
  cell.append(select);
  row.append(
    withText("th", name, { scope: "row", title: name }),
    withText("td", examples, { className: "examples" }),
    cell,
    withText("td", remark),
  );
  return row;
}

/**
 * @param {HTMLElement} dialog
 * @param {(choices: Record<string, unknown>) => void} choose
 */
export function wirePreview(dialog, choose) {
  const [plan, reading] = [find(dialog, ".plan"), find(dialog, ".reading", HTMLDetailsElement)];
  const [body, missing] = [find(plan, "tbody"), find(reading, "[name=missing]", HTMLInputElement)];
  /** @param {string} name */
  const control = (name) => find(dialog, `select[name=${name}]`, HTMLSelectElement);
  /** @type {Record<string, any>} */
  let choices = {};
  /** @type {string[]} */
  let targets = [];

  /** @param {string[]} names Other targets bring their own task. */
  function predict(names) {
    choices = { ...choices, target: names.length > 0 ? names : null, task: null };
  }

  /**
   * @param {string} column
   * @param {string} role
   */
  function use(column, role) {
    if (role === "target") return predict([...targets, column]);
    if (targets.includes(column)) predict(targets.filter((name) => name !== column));
    choices.roles = { ...choices.roles, [column]: role };
  }

  /** @param {NonNullable<Upload["candidates"]>[0]} candidate */
  function candidateButton({ label, columns }) {
    const button = withText("button", label, { type: "button" });
    button.addEventListener("click", () => {
      predict(columns);
      control("target").focus(); // This button is about to go.
      choose(choices);
    });
    return button;
  }

  dialog.addEventListener("change", ({ target }) => {
    if (target === missing) choices.missing = missing.value.split(/[\s;]+|,\s/).filter(Boolean);
    else if (!(target instanceof HTMLSelectElement)) return;
    else if (target.dataset.column) use(target.dataset.column, target.value);
    else if (target.name === "target") predict([target.value]);
    else {
      const { name, value } = target;
      // The columns may be others now.
      if (["sheet", "header", "separator", "encoding"].includes(name)) {
        choices = { ...choices, target: null, task: null, roles: {} };
      }
      choices = { ...choices, [name]: value || null };
    }
    choose(choices);
  });

  return {
    forget() {
      choices = {};
      plan.hidden = true;
      reading.open = false;
    },

    /** @param {Upload} upload */
    show({ state, purpose, columns, notes = [], sheets = [], found, ...upload }) {
      dialog.ariaBusy = String(state === "reading");
      if (state === "reading") return;
      if (Object.keys(choices).length === 0) choices = { ...upload.choices };
      plan.hidden = !columns;
      reading.hidden = !["ready", "failed"].includes(state) || upload.received < upload.size;
      reading.hidden ||= Boolean(upload.isFinal);
      reading.open ||= state === "failed" || Boolean(upload.problem);
      find(dialog, ".sheet").hidden = sheets.length < 2;
      offer(control("sheet"), sheets);
      const { target = "", task, candidates = [] } = upload;
      const names = columns?.map(({ name }) => name) ?? [];
      offer(control("target"), names.includes(target) ? names : [target, ...names]);
      targets = columns?.filter(({ role }) => role === "target").map(({ name }) => name) ?? [];
      find(plan, ".question").hidden = candidates.length === 0;
      find(plan, ".question span").replaceChildren(...candidates.map(candidateButton));
      const shown = { split: 75, ...found, target, task, sheet: found?.sheet ?? choices.sheet };
      for (const select of dialog.querySelectorAll("select[name]")) {
        const name = String(select.getAttribute("name"));
        const value =
          name === "target" ? target : (choices[name] ?? Reflect.get(shown, name) ?? "");
        const own = control(name);
        own.value = String(value);
        if (own.selectedIndex < 0) own.selectedIndex = 0;
      }
      missing.value = upload.markers?.join(" ") ?? "";
      setText(find(dialog, ".outline"), upload.outline ?? "");
      find(plan, "ul").replaceChildren(...notes.map((note) => withText("li", note)));

      const { pictures, side = 0, shown: classes = [], hasImages = false } = upload;
      let next = 0;
      const figures = classes.map(([name, count]) => {
        const [figure, strip] = [
          withText("figure", ""),
          withText("div", "", { className: "strip" }),
        ];
        while (pictures && strip.children.length < count) {
          strip.append(greyImage(pictureAt(pictures, side, next++), side));
        }
        figure.append(withText("figcaption", name), strip);
        return figure;
      });
      find(plan, ".some-pictures").replaceChildren(...figures);
      find(plan, ".some-pictures").hidden = figures.length === 0;
      for (const part of [".choices", ".columns"]) find(plan, part).hidden = hasImages;
      for (const field of reading.querySelectorAll(".field:not(.split)")) {
        field.toggleAttribute("hidden", hasImages);
      }

      const focused = body.contains(document.activeElement) && document.activeElement?.ariaLabel;
      body.replaceChildren(...(columns ?? []).map(columnRow));
      [...body.querySelectorAll("select")].find((each) => each.ariaLabel === focused)?.focus();
    },
  };
}
