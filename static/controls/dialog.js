/** @import { Store } from "types" */

import { withText } from "draw/cells";
import { find, setText } from "draw/dom";

const CUT_OFF = "The connection is lost. What you ask for here will be done when it is back.";

/**
 * What dialogs have in common: closing, copying, advice and problems.
 * @param {HTMLDialogElement} dialog
 * @param {Store} store
 * @returns {() => void} Opens it.
 */
export function wireDialog(dialog, store) {
  const problem = find(dialog, ".problem");
  find(dialog, ".close").addEventListener("click", () => dialog.close());
  dialog.addEventListener("pointerdown", ({ target }) => target === dialog && dialog.close());
  let isCutOff = false;
  dialog.addEventListener("input", () => isCutOff || setText(problem, ""));
  dialog.addEventListener("close", () => setText(problem, ""));

  for (const row of dialog.querySelectorAll(".copyable")) {
    const box = /** @type {HTMLInputElement | HTMLTextAreaElement} */ (
      find(row, "input, textarea")
    );
    const button = find(row, "button");
    box.addEventListener("focus", () => box.readOnly && box.select());
    button.addEventListener("click", () => {
      box.select();
      // The newer clipboard API is missing on plain http, which is how a local network is served.
      if (box.value && document.execCommand("copy")) setText(button, "Copied");
    });
    button.addEventListener("blur", () => setText(button, "Copy"));
  }

  const withRows = dialog.querySelector(".with-rows");
  const travels = dialog.querySelector(".travels");
  store.watch(["data"], ({ data: { table } }) => {
    withRows?.toggleAttribute("hidden", !table?.hasRows);
    travels?.toggleAttribute("hidden", !table);
    const lines = (table?.travels ?? []).map((line) => withText("li", line));
    travels?.querySelector("ul")?.replaceChildren(...lines);
  });
  store.watch(["tab"], ({ tab }) => {
    /** @type {NodeListOf<HTMLElement>} */
    const advice = dialog.querySelectorAll("[data-reach]");
    for (const each of advice) each.hidden = each.dataset.reach !== tab.reach;
  });
  // The page's own notice would be hidden behind the dialog.
  store.watch(["problems"], ({ problems }) => {
    if (!dialog.open || problems.length === 0) return;
    setText(problem, problems.join(" "));
    store.update({ problems: [] });
  });
  store.watch(["connection"], ({ connection }) => {
    isCutOff = dialog.open && connection !== "online";
    // Any other message is about what the person asked for, and still holds.
    if (["", CUT_OFF].includes(problem.textContent)) setText(problem, isCutOff ? CUT_OFF : "");
  });

  return () => {
    dialog.showModal();
    // A browser logs an error for `autofocus` in an embedded page.
    for (const each of dialog.querySelectorAll(".primary")) {
      if (each instanceof HTMLElement && each.offsetParent) return each.focus();
    }
  };
}
