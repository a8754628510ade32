/** The Share dialog. */

import { wireDialog } from "controls/dialog";
import { newKey } from "controls/keys";
import { storedLinks } from "controls/stored-links";
import { find, setText } from "draw/dom";

const TYPING_PAUSE_MS = 250;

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

  // Edits rewrite one stored link until it may have been given to someone: copied, shown as a
  // QR code, or left behind. From then on that
  // link must stay as it is, so anything different gets a new key.
  let key = newKey();
  let mayBeOut = false;
  /** @type {unknown[]} */
  let keyIsFor = [];
  /** @type {unknown[]} */
  let run = [];
  let timer = 0;
  let isStored = false;
  const hiders = [...find(dialog, "#share-hide").querySelectorAll("input")];
  const hidden = () =>
    hiders
      .filter((box) => box.checked)
      .map((box) => box.value)
      .join();
  const subject = () => [
    title.value,
    note.value,
    fromStart.checked,
    withRows.checked,
    hidden(),
    ...run,
  ];

  /** @param {string} [text] */
  function clear(text = "") {
    link.value = "";
    embed.value = "";
    qr.hidden = true;
    setText(promise, text);
  }

  function request() {
    clearTimeout(timer);
    timer = 0;
    if (mayBeOut && subject().some((each, at) => each !== keyIsFor[at])) {
      [key, mayBeOut, isStored] = [newKey(), false, false];
    }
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
    if (target !== short) short.checked = false; // Or each keystroke would store another link.
    clear();
    clearTimeout(timer);
    timer = setTimeout(request, TYPING_PAUSE_MS);
  });
  for (const type of ["copy", "close"]) {
    dialog.addEventListener(type, () => {
      clearTimeout(timer);
      mayBeOut = true;
    });
  }

  store.watch(["network", "setup", "progress"], ({ network, setup, progress }) => {
    run = [network, setup, progress.epoch];
  });
  let given = "";
  store.watch(["caption"], ({ caption }) => {
    // A new connection sends the same caption again, which must not undo what has been typed.
    if (given !== JSON.stringify(caption))
      [title.value, note.value] = [caption.title, caption.note];
    given = JSON.stringify(caption);
  });
  store.watch(["share"], ({ share }) => {
    keyIsFor = subject();
    if (share.key) stored.add({ key: share.key, url: share.url, title: share.title });
    else if (isStored && !mayBeOut) send({ type: "unshare", key }); // A draft that nobody has.
    isStored = Boolean(share.key);
    if (timer) return; // Already out of date.
    [link.value, embed.value] = [share.url, share.embed];
    setText(promise, share.promise);
    if (share.qr) Object.assign(qr, { src: share.qr, hidden: !short.checked });
    mayBeOut ||= short.checked;
  });
  store.watch(["unshared"], ({ unshared }) => {
    stored.remove(unshared.key);
    if (unshared.key !== key) return;
    key = newKey();
    if (!link.value.includes("#")) clear("The link is deleted.");
  });
  store.watch(["connection"], ({ connection }) => {
    if (connection === "online" && dialog.open && !link.value) request();
  });
}
