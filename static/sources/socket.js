/** @import { Command, State, Store } from "types" */

import { readFrame } from "sources/frame";
import { createMemory } from "sources/memory";
import { createUploader } from "sources/uploader";

/** Frames that may be on their way at once: enough to hide a round trip of 200 ms. */
const WINDOW = 12;
/** When frames come slowly, one pull asks for several, which spares a busy server messages. */
const MOST_PER_PULL = 8;
const SLOW_MS = 25;
/** Frames come unevenly on a busy machine. One in hand fills the gap, and is not noticed. */
const SPARE_FRAMES = 1;
/** Drawing would halve the speed at which a large file is sent and read. */
const BUSY_MS = 250;
const RETRY_MS = { first: 200, longest: 2000, whenFull: 8000 };
const CLOSED = { full: 1013, idle: 4000 };

/**
 * The live source: it sends commands to the server and puts its frames in the store.
 * @param {Store} store
 */
export function connect(store) {
  const memory = createMemory();
  /** @type {WebSocket} */
  let socket;
  let retryMs = RETRY_MS.first;
  /** @type {Partial<State>[]} */
  const queue = [];
  let owed = 0;
  let pulledAt = 0;
  let sent = 0;
  let applied = 0;
  /** @type {Command | null} The latest size of a drag, while the server works on an earlier one. */
  let waiting = null;

  const isOpen = () => socket.readyState === WebSocket.OPEN;

  /** @param {Command} command */
  function transmit(command) {
    sent += 1;
    socket.send(JSON.stringify({ ...command, id: sent }));
  }

  function transmitWaiting() {
    if (waiting) transmit(waiting);
    waiting = null;
  }

  /** @param {Command} command */
  function send(command) {
    if (uploader.intercept(command) || !isOpen()) return;
    if (command.drag && applied < sent) {
      if (waiting?.layer !== command.layer) transmitWaiting();
      waiting = command;
    } else {
      transmitWaiting();
      transmit(command);
    }
    // Merely pointing at something should not clear a message.
    store.update(
      command.type === "discard" || (command.type === "look" && !command.probe)
        ? {}
        : { settled: false, problems: [] },
    );
  }

  const uploader = createUploader(
    (command) => isOpen() && transmit(command),
    (bytes) => isOpen() && socket.send(bytes),
    (problem) => store.update({ problems: [problem] }),
  );

  /** @param {number} keep How many frames may stay in the queue. */
  function deliver(keep) {
    while (queue.length > keep) store.update(queue.shift() ?? {});
  }

  /** Once a display frame: ask for a new frame, and show the next one that has come. */
  function tick() {
    const now = performance.now();
    if (uploader.isBusy() && now - pulledAt < BUSY_MS) store.requestDraw();
    else if (isOpen() && owed < WINDOW) {
      const frames =
        owed === WINDOW - 1 && now - pulledAt > SLOW_MS && !uploader.isBusy() ? MOST_PER_PULL : 1;
      [owed, pulledAt] = [owed + frames, now];
      socket.send(JSON.stringify({ type: "pull", frames }));
      store.requestDraw();
    }
    deliver(Math.min(SPARE_FRAMES, Math.max(0, queue.length - 1)));
  }

  /** @param {MessageEvent<ArrayBuffer>} event */
  function receive({ data }) {
    const { reply, snapshot, ...parts } = readFrame(data);
    memory.remember({ ...parts, snapshot });
    if (snapshot) return; // It travels alone, and is not a frame.
    uploader.hear(parts);
    queue.push(parts);
    if (!reply) {
      owed -= 1;
      return store.requestDraw();
    }
    deliver(0);
    applied = reply.applied;
    if (applied === sent) transmitWaiting();
    if (applied === sent) memory.showAddress();
    if (reply.problems.length > 0) store.update({ problems: reply.problems });
    retryMs = RETRY_MS.first;
    store.update({ connection: "online", settled: applied === sent });
  }

  function open() {
    const url = new URL(`${document.body.dataset.root}ws`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      memory.openings(false).forEach(transmit);
      uploader.reconnected();
    };
    socket.onmessage = receive;
    socket.onclose = reopen;
  }

  /** @param {CloseEvent} event */
  function reopen({ code }) {
    deliver(0);
    owed = 0;
    waiting = null;
    if (code === CLOSED.idle) {
      store.update({ connection: "resting" });
      const resting = new AbortController();
      resting.signal.onabort = open;
      for (const type of ["pointermove", "pointerdown", "keydown", "hashchange"]) {
        addEventListener(type, () => resting.abort(), { signal: resting.signal });
      }
      return;
    }
    store.update({ connection: code === CLOSED.full ? "full" : "offline" });
    // The random part keeps a whole class from coming back at the same moment.
    const wait = code === CLOSED.full ? RETRY_MS.whenFull : retryMs;
    setTimeout(open, wait * (0.5 + Math.random() / 2));
    retryMs = Math.min(2 * retryMs, RETRY_MS.longest);
  }

  addEventListener("hashchange", () => isOpen() && memory.openings(true).forEach(send));
  // A hidden tab draws nothing, but still wants its snapshots.
  setInterval(() => document.hidden && tick(), 1000);
  store.update({ connection: "connecting" });
  open();
  return { send, tick };
}
