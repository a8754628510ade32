/** The dialog for one's own data: drop, choose or paste a file, see how it was read, and train. */

import { wireDialog } from "controls/dialog";
import { wirePreview } from "controls/preview";
import { find, isTyping, setText } from "draw/dom";
import { filesBelow, packFolder } from "sources/folder";

const PASTED = "pasted.csv";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const dialog = find(element, "dialog", HTMLDialogElement);
  const chooser = find(dialog, "[type=file]", HTMLInputElement);
  const [progress, box] = [
    find(dialog, "progress", HTMLProgressElement),
    find(dialog, "textarea", HTMLTextAreaElement),
  ];
  const [adopt, attach] = ["adopt", "attach"].map((name) =>
    find(dialog, `#upload-${name}`, HTMLButtonElement),
  );
  const show = wireDialog(dialog, store);
  const open = () => dialog.open || show();
  const preview = wirePreview(dialog, (choices) => send({ type: "choose", choices }));
  let [canOpen, ticket, isAsked, isOver] = [false, 0, false, true];

  /** @param {File | undefined} file */
  function offer(file) {
    if (!file) return;
    if (!canOpen) {
      const first = document.body.matches(".watching")
        ? "fork this run"
        : "wait for the connection";
      return store.update({ problems: [`To open a file, first ${first}.`] });
    }
    [isAsked, isOver] = [true, false];
    open();
    send({ type: "upload", file, purpose: "open" });
  }

  let digest = "";
  store.watch(["data"], ({ data: { table } }) => {
    digest = table?.hasRows ? table.digest : "";
  });
  find(document, "#own-data").addEventListener("click", () => {
    open();
    // The table on screen comes back as it was read, so that its target can be changed.
    if (digest) send({ type: "reopen", digest });
  });
  for (const button of dialog.querySelectorAll(".choose-file")) {
    button.addEventListener("click", () => chooser.click());
  }
  chooser.addEventListener("change", () => {
    offer(chooser.files?.[0]);
    chooser.value = "";
  });
  const folderChooser = find(dialog, "#folder-chooser", HTMLInputElement);
  find(dialog, "#choose-folder").addEventListener("click", () => folderChooser.click());
  folderChooser.addEventListener("change", () => {
    const files = [...(folderChooser.files ?? [])];
    const name = files[0]?.webkitRelativePath.split("/")[0] ?? "folder";
    offer(
      packFolder(
        name,
        files.map((file) => [file.webkitRelativePath, file]),
      ),
    );
    folderChooser.value = "";
  });
  /** @type {NodeListOf<HTMLButtonElement>} */
  const samples = dialog.querySelectorAll(".samples button");
  for (const button of samples) {
    button.addEventListener("click", async () => {
      const name = `${button.value}.csv`;
      button.ariaBusy = "true";
      const reply = await fetch(`${document.body.dataset.root}samples/${name}`).catch(() => null);
      button.ariaBusy = null;
      if (reply?.ok) offer(new File([await reply.blob()], name));
      else store.update({ problems: ["The server did not send that table. Try again."] });
    });
  }
  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  addEventListener("drop", async (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault(); // Or the browser would leave the page for the file.
    const entries = [...event.dataTransfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
    if (!entries.some((entry) => entry.isDirectory)) return offer(event.dataTransfer.files[0]);
    const files = (await Promise.all(entries.map(filesBelow))).flat();
    offer(packFolder(entries.length > 1 ? "pictures" : entries[0].name, files));
  });
  document.addEventListener("paste", (event) => {
    const { target, clipboardData } = event;
    const text = clipboardData?.getData("text") ?? "";
    // A spreadsheet offers its cells as a picture too, so text comes first.
    const file = /\S[\r\n]+\s*\S/.test(text) ? new File([text], PASTED) : clipboardData?.files[0];
    if (isTyping(target, box) || !file || event.defaultPrevented) return;
    event.preventDefault();
    offer(file);
  });
  box.addEventListener("change", () => box.value && offer(new File([box.value], PASTED)));
  adopt.addEventListener("click", () => {
    // The server may still be trying settings, so the answer can take a second.
    if (adopt.ariaBusy) return;
    adopt.ariaBusy = "true";
    setText(find(dialog, ".outline"), "Trying settings on the training rows…");
    send({ type: "adopt" });
  });
  store.watch(["settled", "connection"], ({ settled }) => {
    if (settled) adopt.ariaBusy = null;
  });
  attach.addEventListener("click", () => send({ type: "attach" }));
  dialog.addEventListener("close", () => {
    [box.value, isAsked] = ["", false];
    if (!isOver) send({ type: "discard" });
  });

  let { fileUrl } = document.body.dataset;
  store.watch(["connection", "tab"], async ({ connection, tab }) => {
    canOpen = connection === "online" && !tab.watching;
    if (!(canOpen && fileUrl)) return;
    const given = fetch(fileUrl);
    fileUrl = undefined;
    offer(new File([await (await given).blob()], String(document.body.dataset.fileName)));
  });

  store.watch(["upload"], ({ upload }) => {
    const { state, name, purpose, notes = [] } = upload;
    if (upload.ticket !== ticket) preview.forget();
    ticket = upload.ticket;
    if (state === "used") {
      if (dialog.open) dialog.close();
      if (notes.length > 0 || purpose === "predict") store.update({ problems: notes });
    }
    const isBusy = state === "arriving" || state === "reading";
    isOver = state === "idle" || state === "used";
    // A file that is only being sent again, after a lost connection, needs no dialog.
    if (!isOver && (isAsked || !isBusy || (purpose === "predict" && upload.size > 1e6))) open();

    setText(find(dialog, "h2"), isOver ? "Your own data" : name);
    find(dialog, ".invitation").hidden = !isOver;
    find(dialog, ".busy").hidden = !isBusy;
    setText(find(dialog, ".busy span"), state === "arriving" ? "Sending…" : "Reading…");
    progress.value =
      state === "arriving" ? upload.received / (upload.size || 1) : (upload.fraction ?? 0);
    find(dialog, "footer").hidden = isOver || purpose === "predict";
    adopt.disabled = !upload.outline;
    attach.hidden = !upload.suitsNetwork;
    setText(adopt, upload.suitsNetwork ? "Train a new one" : "Train");
    if (!isBusy) setText(find(dialog, ".refusal"), upload.problem ?? "");
    preview.show(upload);
    if (upload.outline && document.activeElement?.closest("dialog") !== dialog) adopt.focus();
  });
}
