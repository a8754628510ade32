/** Sentences in which the glossary's terms can be tapped. `panels/help.js` then explains them. */

import { withText } from "draw/cells";

/** Longer names come first, so that "learning rate" is not taken apart. A recording has none. */
const TERMS = [...document.querySelectorAll("#glossary dt")]
  .sort((a, b) => b.textContent.length - a.textContent.length)
  .map((term) => ({
    spelling: String(term.getAttribute("data-spelling")),
    help: `${term.textContent}: ${term.nextElementSibling?.textContent}`,
  }));
const ANY_TERM = new RegExp(
  `(^|[^\\p{L}\\d_-])(?:${TERMS.map(({ spelling }) => `(${spelling})`).join("|")})(?![\\p{L}\\d_-])`,
  "giu",
);

/**
 * Each term's first use in a text.
 * @param {string} text
 */
export function termsIn(text) {
  const uses = [...(TERMS.length > 0 ? text.matchAll(ANY_TERM) : [])].map((match) => {
    const [, before, ...groups] = match;
    const term = groups.findIndex(Boolean);
    return { start: match.index + before.length, word: groups[term], help: TERMS[term].help };
  });
  return uses.filter((use, at) => uses.findIndex(({ help }) => help === use.help) === at);
}

/** @type {WeakMap<Element, string>} */
const written = new WeakMap();

/**
 * @param {Element} element
 * @param {string} text
 */
export function setProse(element, text) {
  if (written.get(element) === text) return;
  written.set(element, text);
  let done = 0;
  const parts = termsIn(text).flatMap(({ start, word, help }) => {
    const [before, term] = [text.slice(done, start), withText("span", word, { className: "term" })];
    term.dataset.help = help;
    done = start + word.length;
    return [before, term];
  });
  element.replaceChildren(...parts, text.slice(done));
}
