/** The teacher's table of marks. */

/** @import { MarkRow } from "frames" */

import { wireDialog } from "controls/dialog";
import { find, setData, setText } from "draw/dom";
import { paintThumbnail } from "draw/thumbnail";
import { base64 } from "sources/entries";
import { readPackets } from "sources/frame";
import { keepHandIns } from "sources/hand-ins";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const dialog = /** @type {HTMLDialogElement} */ (element);
  const [table, template] = [
    find(dialog, "table", HTMLTableElement),
    find(dialog, "template", HTMLTemplateElement),
  ];
  const chooser = find(dialog, "[type=file]", HTMLInputElement);
  const [save, clear, summary] = ["save", "clear", "summary"].map((it) =>
    find(dialog, `#marks-${it}`),
  );
  const inRoom = find(document, "#room-marks");
  const show = wireDialog(dialog, store);
  const handIns = keepHandIns(store, send, () => redraw());
  let canMark = false;

  for (const button of [inRoom, find(document, "#open-marks")]) {
    button.addEventListener("click", () => {
      handIns.want();
      show();
      redraw();
    });
  }

  /** @param {Iterable<File>} files */
  async function add(files) {
    if (!canMark) return;
    const most = Number(dialog.dataset.mostBytes);
    const read = await Promise.allSettled(
      [...files].map(async (file) => {
        // One that is over the limit is refused by its size alone.
        const bytes = file.size > most ? [] : await file.arrayBuffer();
        return { name: file.name, size: file.size, data: base64(new Uint8Array(bytes)) };
      }),
    );
    const unread = read.filter(({ status }) => status === "rejected").length;
    const problem = `The browser cannot read ${unread} of those. Choose files, and not their folder.`;
    setText(find(dialog, ".problem"), unread ? problem : "");
    await handIns.add(read.flatMap((each) => (each.status === "fulfilled" ? [each.value] : [])));
  }
  find(dialog, "#marks-add").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", async () => {
    await add(chooser.files ?? []);
    chooser.value = "";
  });
  // Anywhere else on the page, a file or several lines of text would be opened as a table.
  /** @type {(event: Event, given: DataTransfer | null) => void} */
  function take(event, given) {
    if (!(dialog.open && given)) return;
    event.preventDefault();
    event.stopPropagation();
    const text = given.getData("text");
    add(
      text && (event.type === "paste" || !given.files.length)
        ? [new File([text], "pasted")]
        : given.files,
    );
  }
  addEventListener("drop", (event) => take(event, event.dataTransfer), { capture: true });
  addEventListener("paste", (event) => take(event, event.clipboardData), { capture: true });
  save.addEventListener("click", () => send({ type: "save-marks" }));
  clear.addEventListener("click", () => {
    if (confirm("Remove every hand-in for this challenge from this browser?")) handIns.clear();
  });

  /** @type {Map<string, HTMLTableRowElement>} */
  let made = new Map();
  /** @param {MarkRow} mark */
  function newRow({ id, name, source, score, parameters, canShow }) {
    const row = find(
      /** @type {Element} */ (template.content.cloneNode(true)),
      "tr",
      HTMLTableRowElement,
    );
    setText(find(row, "bdi"), name);
    setText(find(row, "th .note"), source === name ? "" : source);
    setText(row.cells[3], score);
    setText(row.cells[4], parameters?.toLocaleString("en") ?? "");
    const onclick = () => {
      send({ type: "show", row: id });
      dialog.close();
    };
    Object.assign(find(row, "button"), { onclick, hidden: !canShow, ariaLabel: `Show ${name}` });
    return row;
  }

  store.watch(["lesson", "tab"], ({ lesson, tab }) => {
    canMark = Boolean(lesson.hasChallenge);
    inRoom.hidden = !(canMark && tab.context?.presents);
    find(dialog, "#marks-absent").hidden = canMark;
    find(dialog, "#marks-present").hidden = !canMark;
    find(dialog, ".rows").hidden = !canMark;
    setText(find(dialog, "h2"), canMark ? `Marks: ${lesson.title}` : "Marks");
  });
  const redraw = store.watch(["marks", "lesson", "theme"], ({ marks, lesson, theme }) => {
    const rows = marks.lesson === lesson.id && handIns.count() > 0 ? marks.rows : [];
    setText(inRoom, `Marks (${rows.length})`);
    if (!dialog.open) return;
    const isBusy = marks.isBusy || marks.files < handIns.count();
    setText(
      summary,
      isBusy ? "Marking…" : rows.length > 0 ? marks.summary : "Nothing has been handed in yet.",
    );
    for (const each of [save, clear, table]) each.hidden = rows.length === 0;
    save.toggleAttribute("disabled", isBusy);
    setText(find(table, "th:nth-child(4)"), marks.scoreName);

    const [surfaces, old] = [readPackets(marks.packets), theme === paintedIn ? made : new Map()];
    [made, paintedIn] = [new Map(), theme];
    rows.forEach((mark, place) => {
      const key = JSON.stringify([mark.id, mark.name, mark.source, mark.score, mark.parameters]);
      const row = old.get(key) ?? newRow(mark);
      const canvas = find(row, "canvas", HTMLCanvasElement);
      if (!old.has(key))
        paintThumbnail(canvas, surfaces[`surface ${mark.id}`] ?? {}, marks.outputRange, theme);
      made.set(key, row);
      setData(row, "passed", String(mark.passed));
      setText(row.cells[0], String(mark.rank ?? ""));
      setText(find(row.cells[5], "strong"), mark.passed ? "Passed." : "Failed.");
      setText(find(row.cells[5], "span"), mark.reason);
      // A row that is in its place is left alone, so that it keeps the focus.
      const [body, there] = [table.tBodies[0], table.tBodies[0].rows[place]];
      if (there !== row) body.insertBefore(row, there ?? null);
    });
    while (table.tBodies[0].rows.length > rows.length) table.tBodies[0].deleteRow(-1);
  });
  /** @type {unknown} */
  let paintedIn;
}
