/**
 * How a file was read, as controls. The server has the say: each change is sent, and its answer shown.
 * @import { Upload } from "types"
 */

import { withText } from "draw/cells";
import { find, setText } from "draw/dom";

const ROLES = { numbers: "Numbers", categories: "Categories", ignored: "Left out" };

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
  const [row, use] = [withText("tr", "", { className: role }), document.createElement("td")];
  use.append(role === "target" ? "Target" : select);
  row.append(
    withText("th", name, { scope: "row", title: name }),
    withText("td", examples, { className: "examples" }),
    use,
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

  dialog.addEventListener("change", ({ target }) => {
    if (target === missing) choices.missing = missing.value.split(/[\s;]+|,\s/).filter(Boolean);
    else if (!(target instanceof HTMLSelectElement)) return;
    else if (target.dataset.column) {
      choices.roles = { ...choices.roles, [target.dataset.column]: target.value };
    } else {
      const { name, value } = target;
      // The columns may be others now, and another target brings its own task.
      if (["sheet", "header", "separator", "encoding"].includes(name)) {
        choices = { ...choices, target: null, task: null, roles: {} };
      }
      choices = { ...choices, ...(name === "target" && { task: null }), [name]: value || null };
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
      plan.hidden = !columns;
      reading.hidden = !["ready", "failed"].includes(state) || upload.received < upload.size;
      reading.open ||= state === "failed";
      find(dialog, ".sheet").hidden = sheets.length < 2;
      offer(control("sheet"), sheets);
      offer(control("target"), columns?.map(({ name }) => name) ?? []);
      const { target, task } = upload;
      const shown = { split: 75, ...found, target, task, sheet: found?.sheet ?? choices.sheet };
      for (const select of dialog.querySelectorAll("select[name]")) {
        const name = String(select.getAttribute("name"));
        const value = choices[name] ?? Reflect.get(shown, name) ?? "";
        const own = control(name);
        own.value = String(value);
        if (own.selectedIndex < 0) own.selectedIndex = 0;
      }
      missing.value = upload.markers?.join(" ") ?? "";
      setText(find(dialog, ".outline"), upload.outline ?? "");
      find(plan, "ul").replaceChildren(...notes.map((note) => withText("li", note)));

      const focused = body.contains(document.activeElement) && document.activeElement?.ariaLabel;
      body.replaceChildren(...(columns ?? []).map(columnRow));
      [...body.querySelectorAll("select")].find((each) => each.ariaLabel === focused)?.focus();
    },
  };
}
