/** The dialog in which a student gets a link or a file to hand in, or sends one to the room. */

import { wireDialog } from "controls/dialog";
import { find, setData, setText } from "draw/dom";
import { readSession, writeSession } from "sources/storage";

const TYPING_PAUSE_MS = 200;
const DELIVERY = {
  sending: "Sending… Keep this page open until the presenter has it.",
  received: "The presenter has it.",
};

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const dialog = /** @type {HTMLDialogElement} */ (element);
  const [name, link] = ["name", "link"].map((it) =>
    find(dialog, `#hand-in-${it}`, HTMLInputElement),
  );
  const [verdict, promise, room] = ["verdict", "promise", "room"].map((it) =>
    find(dialog, `#hand-in-${it}`),
  );
  const [open, delivery] = [wireDialog(dialog, store), find(room, "p")];
  let [timer, isSent, isReceived] = [0, false, false];

  /** @param {"link" | "file" | "room"} to */
  function request(to) {
    clearTimeout(timer);
    timer = 0;
    if (to === "room") [isSent, isReceived] = [true, false];
    writeSession("name", JSON.stringify(name.value));
    if (to !== "link" && !link.value) send({ type: "hand-in", name: name.value });
    send({ type: "hand-in", name: name.value, to });
  }
  find(document, "#hand-in").addEventListener("click", () => {
    [name.value, link.value, isSent] = [readSession("name") ?? "", "", false];
    for (const each of [verdict, promise, delivery]) setText(each, "");
    open();
    name.focus();
    request("link");
  });
  name.addEventListener("input", () => {
    [link.value, isSent] = ["", false];
    setText(delivery, "");
    clearTimeout(timer);
    timer = setTimeout(request, TYPING_PAUSE_MS, "link");
  });
  name.addEventListener(
    "keydown",
    ({ key }) => key === "Enter" && request(room.hidden ? "link" : "room"),
  );
  find(room, "button").addEventListener("click", () => request("room"));
  find(dialog, "#hand-in-file").addEventListener("click", () => request("file"));

  store.watch(["handIn", "settled"], ({ handIn, settled }) => {
    // While an edit is unanswered, the link in hand has another name in it.
    if (timer || !settled || find(dialog, ".problem").textContent) return;
    link.value = handIn.url;
    setText(promise, handIn.promise);
    setText(verdict, handIn.verdict);
    setData(verdict, "passed", String(handIn.passed));
  });
  store.watch(["tab", "settled"], ({ tab, settled }) => {
    room.hidden = !(tab.canRejoin || isReceived);
    find(dialog, ".copyable button").classList.toggle("primary", !tab.canRejoin);
    if (find(dialog, ".problem").textContent) isSent = false;
    if (!(isSent && settled && tab.delivery)) return;
    isReceived = tab.delivery === "received";
    setText(delivery, DELIVERY[tab.delivery]);
  });
  store.watch(["connection"], ({ connection }) => {
    if (connection === "online" && dialog.open) request(isSent && !isReceived ? "room" : "link");
  });
}
