import { setText } from "draw/dom";

const MOST_KEYED = 12;

/**
 * Make a table section hold this text, touching only the cells that differ.
 * @param {HTMLTableSectionElement} section
 * @param {string[][]} rows
 * @param {"th" | "td"} tag
 * @param {(cell: Element, text: string) => void} [write]
 */
export function fillRows(section, rows, tag, write = setText) {
  if (section.rows.length !== rows.length || section.rows[0]?.cells.length !== rows[0]?.length) {
    section.replaceChildren();
    for (const row of rows)
      section.insertRow().append(...row.map(() => document.createElement(tag)));
  }
  rows.forEach((row, at) => {
    for (const [column, text] of row.entries()) {
      const cell = section.rows[at].cells[column];
      // A long name may be cut short.
      if (cell.textContent !== text && (cell.title || text.length > 12)) cell.title = text;
      write(cell, text);
    }
  });
}

/**
 * Make a key hold the first classes' names, each with its colour.
 * @param {Element} key
 * @param {string[]} names
 * @param {import("draw/colour").Theme} theme
 */
export function fillKey(key, names, theme) {
  const entries = names.slice(0, MOST_KEYED).map((name, label) => {
    const entry = withText("span", name);
    entry.style.setProperty("--colour", theme.ofClass(label));
    return entry;
  });
  key.replaceChildren(...entries);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} text
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 */
export function withText(tag, text, properties) {
  const element = document.createElement(tag);
  Object.assign(element, { textContent: text }, properties);
  return element;
}
