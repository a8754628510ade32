/** The Share dialog. */

import { wireDialog } from "controls/dialog";
import { newKey, storedLinks } from "controls/stored-links";
import { find, setText } from "draw/dom";

const TYPING_PAUSE_MS = 250;
/** A QR code that has been on screen for this long may have been scanned. */
const SCAN_MS = 3000;
const ONLY_IF_USED = " If you close this without copying it, it is deleted.";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const dialog = find(element, "dialog", HTMLDialogElement);
  const [link, embed, title, fromStart, short] = [
    "link",
    "embed",
    "title",
    "from-start",
    "short",
  ].map((name) => find(dialog, `#share-${name}`, HTMLInputElement));
  const withRows = find(dialog, ".with-rows input", HTMLInputElement);
  const note = find(dialog, "textarea", HTMLTextAreaElement);
  const [promise, qr] = [find(dialog, "#share-promise"), find(dialog, ".qr", HTMLImageElement)];
  const stored = storedLinks(find(dialog, ".stored"), (key) => send({ type: "unshare", key }));
  const open = wireDialog(dialog, store);

  // A stored link is a draft until it is selected, copied, opened or shown as a QR code. A draft is
  // deleted when the dialog closes, or when an edit replaces it, since a stored link never changes.
  let key = newKey();
  let [shown, draft] = ["", ""];
  const givenOut = new Set();
  let [timer, scanTimer, isAsked, isAnswered, lasts] = [0, 0, false, false, ""];
  const hiders = [...find(dialog, "#share-hide").querySelectorAll("input")];
  const hidden = () =>
    hiders
      .filter((box) => box.checked)
      .map((box) => box.value)
      .join();

  /** @param {string} [text] */
  function clear(text = "") {
    link.value = "";
    embed.value = "";
    qr.hidden = true;
    clearTimeout(scanTimer);
    setText(promise, text);
  }

  function request() {
    clearTimeout(timer);
    [timer, isAsked, isAnswered] = [0, true, false];
    const options = { from_start: fromStart.checked, short: short.checked, hide: hidden() };
    send({
      type: "share",
      key,
      title: title.value,
      note: note.value,
      with_rows: withRows.checked,
      ...options,
    });
  }

  find(element, "#share").addEventListener("click", () => {
    clear();
    for (const box of [short, withRows, ...hiders]) box.checked = false;
    stored.refresh();
    open();
    request();
  });
  dialog.addEventListener("input", ({ target }) => {
    // Each pause in typing shows a QR code for a moment, and those need not all be kept.
    if (!qr.hidden && target !== title && target !== note) giveOut();
    clear();
    clearTimeout(timer);
    timer = setTimeout(request, TYPING_PAUSE_MS);
  });
  function giveOut() {
    if (!link.value) return;
    givenOut.add(draft);
    draft = "";
    setText(promise, lasts);
  }
  function deleteDraft() {
    if (draft) send({ type: "unshare", key: draft });
    draft = "";
  }
  dialog.addEventListener("close", () => {
    clearTimeout(timer);
    timer = 0;
    if (short.checked) giveOut();
    deleteDraft();
  });
  for (const box of [link, embed]) box.addEventListener("focus", giveOut);
  for (const type of ["pointerdown", "keydown", "click"]) {
    find(dialog, ".stored").addEventListener(type, giveOut);
  }
  dialog.addEventListener("copy", giveOut);

  let given = "";
  store.watch(["caption"], ({ caption }) => {
    // A new connection sends the same caption again, which must not undo what has been typed.
    if (given !== JSON.stringify(caption))
      [title.value, note.value] = [caption.title, caption.note];
    given = JSON.stringify(caption);
  });
  store.watch(["share"], ({ share }) => {
    const { url, title, hasRows } = share;
    if (share.key) stored.add({ key: share.key, url, title, hasRows, madeAt: Date.now() });
    if (draft !== share.key) deleteDraft();
    shown = share.key ?? "";
    draft = givenOut.has(shown) ? "" : shown;
    if (!dialog.open) deleteDraft();
    isAnswered = true;
  });
  store.watch(["share", "settled"], ({ share, settled }) => {
    // While an edit is unanswered, the link in hand is for other ticks than those on screen.
    if (timer || !(settled && isAnswered)) return;
    [isAsked, isAnswered] = [false, false];
    [link.value, embed.value] = [share.url, share.embed];
    lasts = share.promise;
    setText(promise, lasts + (draft && !short.checked ? ONLY_IF_USED : ""));
    if (share.qr) Object.assign(qr, { src: share.qr, hidden: !short.checked });
    if (short.checked) scanTimer = setTimeout(giveOut, SCAN_MS);
  });
  store.watch(["unshared"], ({ unshared }) => {
    stored.remove(unshared.key);
    key = newKey(); // So that a deleted link's address is never used for another.
    if (unshared.key === shown) clear("The link is deleted.");
  });
  store.watch(["connection"], ({ connection }) => {
    if (connection === "online" && dialog.open && isAsked) request();
  });
}
