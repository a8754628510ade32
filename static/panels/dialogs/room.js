/** Presenting to a room, watching one, and going off with a copy of its run. */

import { wireDialog } from "controls/dialog";
import { newKey } from "controls/stored-links";
import { find, setText } from "draw/dom";

const WATCHING = {
  live: "Watching live",
  empty: "This room has not started, or is over.",
  away: "Waiting for the presenter…",
  ended: "The presentation has ended.",
};

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const dialog = find(element, "dialog", HTMLDialogElement);
  const [link, qr] = [
    find(dialog, "input", HTMLInputElement),
    find(dialog, ".qr", HTMLImageElement),
  ];
  const [present, end, fork, leave, back] = ["present", "end", "fork", "leave", "back"].map(
    (name) => find(element, `#room-${name}`),
  );
  const [state, count] = [find(element, "#room-state"), find(dialog, ".audience")];
  const open = wireDialog(dialog, store);
  /** @type {Partial<import("frames").TabContext>} */
  let context = {};

  const withRows = find(dialog, ".with-rows input", HTMLInputElement);
  const invite = () =>
    send({ type: "present", key: context.presents ?? newKey(), with_rows: withRows.checked });
  withRows.addEventListener("change", invite);
  store.watch(["tab", "settled"], ({ tab, settled }) => {
    if (settled) withRows.checked = Boolean(tab.showsRows);
  });
  present.addEventListener("click", () => {
    if (!document.body.dataset.site) invite();
    open();
  });
  end.addEventListener("click", () => {
    send({ type: "present" });
    present.focus(); // This button is about to go.
  });
  fork.addEventListener("click", () => send({ type: "fork" }));
  leave.addEventListener("click", () => {
    location.hash = "";
  });
  // A new history entry, so that the browser's Back returns to the fork.
  back.addEventListener("click", () => {
    location.hash = `room=${context.forked_from}`;
  });

  store.watch(["invitation"], ({ invitation }) => {
    link.value = invitation.url;
    qr.hidden = !invitation.qr;
    if (invitation.qr) qr.src = invitation.qr;
  });
  store.watch(["tab", "connection"], ({ tab, connection }) => {
    context = tab.context ?? {};
    const isForked = Boolean(context.forked_from && !context.presents);
    const audience = `${tab.audience ?? 0} watching`;
    setText(count, audience);
    if (connection !== "online") setText(state, "");
    else if (tab.watching) setText(state, WATCHING[tab.watching]);
    else if (context.presents) setText(state, `Presenting: ${audience}`);
    else if (!isForked) setText(state, "");
    else setText(state, tab.canRejoin ? "Your own copy" : "Your own copy. The class has ended.");
    setText(present, context.presents ? "Invite" : "Present");
    present.hidden = Boolean(tab.watching || (isForked && tab.canRejoin));
    end.hidden = !context.presents;
    fork.hidden = !tab.watching || tab.watching === "empty";
    leave.hidden = tab.watching !== "empty" && tab.watching !== "ended";
    back.hidden = !(isForked && tab.canRejoin);
    document.body.classList.toggle("watching", Boolean(tab.watching));
  });
}
