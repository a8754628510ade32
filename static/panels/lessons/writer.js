/** The dialog in which a teacher writes a lesson. The browser keeps the draft. */

/** @import { LessonStep } from "frames" */

import { wireDialog } from "controls/dialog";
import { withText } from "draw/cells";
import { find, setText } from "draw/dom";
import { setMarkdown } from "draw/prose";
import { base64 } from "sources/entries";
import { readLasting, writeLasting } from "sources/storage";

const TYPING_PAUSE_MS = 250;
const MOST_FILE_BYTES = 200_000;
const NOT_KEPT =
  "This browser does not let the page keep your draft. Download it before you leave.";

/**
 * @param {string} label
 * @param {import("draw/prose").Prose} prose
 */
function labelled(label, prose) {
  const [part, words] = [
    withText("div", "", { className: "note" }),
    withText("div", "", { className: "prose" }),
  ];
  setMarkdown(words, prose, false);
  part.append(withText("strong", label), words);
  return prose.join("") ? [part] : [];
}

/** @param {LessonStep} step */
function previewOf({ title, text, setup, pointsAt, choices, right, waitsFor, hint, then, rules }) {
  const [section, words] = [
    document.createElement("section"),
    withText("div", "", { className: "prose" }),
  ];
  setMarkdown(words, text, false);
  section.append(
    withText("h3", title),
    words,
    ...choices.flatMap((prose, at) =>
      labelled(right.includes(at) ? "Right choice" : "Wrong choice", prose),
    ),
    ...labelled("Sets up", [setup]),
    ...labelled("Points at", [pointsAt.join(", ")]),
    ...labelled("Waits until", [waitsFor.join(" ")]),
    ...labelled("Challenge", [rules.join(" ")]),
    ...labelled("Hint", hint),
    ...labelled("Then says", then),
  );
  return section;
}

/**
 * Where a set-up goes: over that of the step with the cursor in it, or else under its heading.
 * @param {string} text
 * @param {number} cursor
 * @param {string} line
 * @returns {[number, number, string]}
 */
function placeOfSetup(text, cursor, line) {
  const headings = [...text.matchAll(/^##[ \t].*/gm)];
  const heading = headings.findLast(({ index }) => index <= cursor) ?? headings[0];
  if (!heading) return [text.length, text.length, `\n## A new part\n${line}\n`];
  const start = heading.index + heading[0].length;
  const end = headings[headings.indexOf(heading) + 1]?.index ?? text.length;
  const old = /^ {0,3}@setup\b.*/m.exec(text.slice(start, end));
  return old
    ? [start + old.index, start + old.index + old[0].length, line]
    : [start, start, `\n${line}`];
}

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const dialog = /** @type {HTMLDialogElement} */ (element);
  const source = find(dialog, "textarea", HTMLTextAreaElement);
  const [link, chooser] = ["#lesson-link", "[type=file]"].map((it) =>
    find(dialog, it, HTMLInputElement),
  );
  const [attempt, copy] = ["try", "copy"].map((it) =>
    find(dialog, `#writer-${it}`, HTMLButtonElement),
  );
  const open = wireDialog(dialog, store);
  let [timer, fileName, isKept] = [0, "lesson.md", true];

  function check() {
    clearTimeout(timer);
    timer = 0;
    send({ type: "draft", text: source.value });
  }
  function outdate() {
    [link.value, attempt.disabled] = ["", true];
  }
  find(document, "#open-writer").addEventListener("click", () => {
    const kept = readLasting("draft");
    if (isKept && kept !== null && kept !== source.value) source.value = kept;
    outdate();
    open();
    source.focus();
    check();
  });
  source.addEventListener("input", () => {
    isKept = writeLasting("draft", source.value);
    outdate();
    clearTimeout(timer);
    timer = setTimeout(check, TYPING_PAUSE_MS);
  });

  /** @type {(start: number, end: number, text: string) => void} Ctrl+Z takes it back. */
  function replace(start, end, text) {
    source.focus();
    source.setSelectionRange(start, end);
    document.execCommand("insertText", false, text);
  }
  find(dialog, "#writer-setup").addEventListener("click", () => {
    const with_weights = find(dialog, "#writer-weights", HTMLInputElement).checked;
    send({ type: "take-setup", with_weights });
  });
  copy.addEventListener("click", () => send({ type: "copy-lesson" }));
  store.watch(["lesson"], ({ lesson }) => copy.toggleAttribute("hidden", !lesson.id));
  store.watch(["excerpt"], ({ excerpt: { text, isWhole } }) => {
    if (!dialog.open) return;
    if (isWhole) replace(0, source.value.length, text);
    else replace(...placeOfSetup(source.value, source.selectionStart, text));
  });
  /** @param {File | undefined} file */
  async function load(file) {
    if (file && file.size > MOST_FILE_BYTES)
      setText(find(dialog, ".problem"), `${file.name} is too long to be a lesson.`);
    else if (file)
      send({ type: "read-lesson", data: base64(new Uint8Array(await file.arrayBuffer())) });
    chooser.value = "";
  }
  find(dialog, "#writer-open").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => load(chooser.files?.[0]));
  dialog.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    load(event.dataTransfer.files[0]);
  });
  find(dialog, "#writer-save").addEventListener("click", () => {
    store.update({ download: { name: fileName, bytes: new TextEncoder().encode(source.value) } });
  });
  attempt.addEventListener("click", () => {
    dialog.close();
    store.update({ visit: { address: link.value.split("#")[1] } });
  });

  /** @param {number} line */
  function select(line) {
    const lines = source.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((count, each) => count + each.length + 1, 0);
    source.setSelectionRange(start, start);
    source.focus(); // This scrolls to the cursor, though not to a selection.
    source.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  }
  store.watch(["draft"], ({ draft }) => {
    const title = withText("h2", draft.title);
    find(dialog, "#lesson-preview").replaceChildren(
      ...(draft.title ? [title] : []),
      ...draft.steps.map(previewOf),
    );
    find(dialog, "#lesson-mistakes").replaceChildren(
      ...draft.mistakes.map(([line, sentence]) => {
        const item = withText("li", ` ${sentence}`);
        item.prepend(
          withText("button", `Line ${line}:`, { className: "link", onclick: () => select(line) }),
        );
        return item;
      }),
    );
    fileName = draft.fileName;
  });
  store.watch(["draft", "settled"], ({ draft, settled }) => {
    if (timer || !settled) return;
    [link.value, attempt.disabled] = [draft.url, !draft.url];
    setText(find(dialog, "#lesson-promise"), isKept ? draft.promise : NOT_KEPT);
  });
  store.watch(
    ["connection"],
    ({ connection }) => connection === "online" && dialog.open && check(),
  );
}
