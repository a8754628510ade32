/** The links that this browser has stored on the server, with the keys that can delete them. */

import { find, setText } from "draw/dom";

const STORAGE = `playground-links ${document.body.dataset.root}`;
/** @type {Intl.DateTimeFormatOptions} */
const DATE_STYLE = { dateStyle: "medium", timeStyle: "short" };

/**
 * @typedef {{key: string, url: string, title: string, hasRows?: boolean, madeAt?: number}} StoredLink
 * @param {HTMLElement} element
 * @param {(key: string) => void} onDelete
 */
export function storedLinks(element, onDelete) {
  const template = find(element, "template", HTMLTemplateElement);
  /** @type {StoredLink[]} */
  let links = [];

  /** @param {(links: StoredLink[]) => StoredLink[]} edit */
  function change(edit) {
    try {
      // Read afresh, for the links that other tabs have added.
      links = edit(JSON.parse(localStorage.getItem(STORAGE) ?? "[]"));
      localStorage.setItem(STORAGE, JSON.stringify(links));
    } catch {
      links = edit(links); // Without storage, the list lasts as long as the page.
    }
    element.hidden = links.length === 0;
    find(element, "ul").replaceChildren(...links.map(row));
  }

  /** @param {StoredLink} link */
  function row({ key, url, title, hasRows, madeAt }) {
    const item = document.importNode(template.content, true);
    const anchor = find(item, "a", HTMLAnchorElement);
    anchor.href = url;
    setText(anchor, title);
    const date = madeAt && new Date(madeAt).toLocaleString("en-GB", DATE_STYLE);
    setText(find(item, ".note"), [date, hasRows && "holds your rows"].filter(Boolean).join(", "));
    find(item, "button").addEventListener("click", () => onDelete(key));
    return item;
  }

  return {
    refresh: () => change((all) => all),
    /** @param {StoredLink} link */
    add: (link) =>
      change((all) => (all.some(({ key }) => key === link.key) ? all : [link, ...all])),
    /** @param {string} gone */
    remove: (gone) => change((all) => all.filter(({ key }) => key !== gone)),
  };
}

/** A secret that makes this browser the owner of a stored link or a room. */
export function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
