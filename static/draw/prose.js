/** Sentences in which the glossary's terms can be tapped. `panels/help.js` then explains them. */

/** @typedef {import("frames").Element["children"]} Prose */

import { withText } from "draw/cells";

const MATHML = "http://www.w3.org/1998/Math/MathML";
const VERBATIM = ["a", "code", "pre"];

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
  element.replaceChildren(...withTerms(text, new Set()));
}

/**
 * @param {string} text
 * @param {Set<string>} explained The terms that are marked already, by their help.
 */
function withTerms(text, explained) {
  let done = 0;
  const uses = termsIn(text).filter(({ help }) => !explained.has(help));
  const parts = uses.flatMap(({ start, word, help }) => {
    const [before, term] = [text.slice(done, start), withText("span", word, { className: "term" })];
    term.dataset.help = help;
    explained.add(help);
    done = start + word.length;
    return [before, term];
  });
  return [...parts, text.slice(done)];
}

/**
 * Markdown, as `playground/prose.py` has read it. Only that file says which elements there can be.
 * @param {Element} element
 * @param {Prose} prose
 * @param {boolean} [marksTerms] A term inside a control would take its taps.
 */
export function setMarkdown(element, prose, marksTerms = true) {
  const text = JSON.stringify(prose);
  if (written.get(element) === text) return;
  written.set(element, text);
  const explained = new Set();

  /** @type {(nodes: Prose, isMath: boolean, isPlain: boolean) => (string | Element)[]} */
  const build = (nodes, isMath, isPlain) =>
    nodes.flatMap(
      /** @returns {(string | Element)[]} */ (node) => {
        if (typeof node === "string") return isPlain ? [node] : withTerms(node, explained);
        const { tag, attributes, children } = node;
        const inMath = isMath || tag === "math";
        const made = inMath ? document.createElementNS(MATHML, tag) : document.createElement(tag);
        for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
        made.append(...build(children, inMath, isPlain || inMath || VERBATIM.includes(tag)));
        return [made];
      },
    );
  element.replaceChildren(...build(prose, false, !marksTerms));
}
