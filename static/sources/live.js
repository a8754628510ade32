/**
 * The live source: it sends commands to a session, and puts the session's frames in the store.
 * A channel carries both, to a server or to a worker in this browser.
 *
 * @import { Command, State, Store } from "types"
 *
 * @typedef {"offline" | "full" | "resting"} Ending
 * @typedef {{isOpen: () => boolean, send: (message: string | ArrayBuffer) => void}} Channel
 * @typedef {(listener: Listener) => Channel} OpenChannel
 *
 * @typedef {object} Listener What a channel tells the page.
 * @property {() => void} opened
 * @property {(parts: Record<string, any>) => void} heard
 * @property {(ending: Ending) => void} closed
 * @property {() => void} stalled Nothing has been heard for a while.
 * @property {(loading: State["loading"]) => void} loading
 * @property {() => boolean} awaitsExport A long silence is then no sign of trouble.
 */

import { createOutbox } from "sources/outbox";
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
/** Each answer to the pen is a frame. Others between them would only make the next one wait. */
const PEN_MS = 200;
const RETRY_MS = { first: 200, longest: 2000, whenFull: 8000 };
const CHECK_MS = 500;

/**
 * @param {Store} store
 * @param {OpenChannel} openChannel
 */
export function connect(store, openChannel) {
  /** @type {Channel} */
  let channel;
  let retryMs = RETRY_MS.first;
  /** @type {Partial<State>[]} */
  const queue = [];
  let [owed, pulledAt, sent, applied, openedAt] = [0, 0, 0, 0, 0];
  let sketchedAt = -PEN_MS;
  /** @type {State["connection"]} */
  let connection;
  /** @type {Command | null} The latest size of a drag, while the server works on an earlier one. */
  let waiting = null;
  /** @type {Command | null} Each new connection must be told the diagram's size. */
  let measure = null;

  const isOpen = () => channel.isOpen();
  /** @param {string} problem */
  const complain = (problem) => store.update({ problems: [problem] });

  /** @param {State["connection"]} next */
  function setConnection(next) {
    connection = next;
    store.update({ connection });
  }

  /** @param {Command} command */
  function transmit(command) {
    if (!isOpen()) return undefined;
    sent += 1;
    channel.send(JSON.stringify({ ...command, id: sent }));
    // Merely pointing at something should not clear a message, nor should a new connection.
    const isQuiet =
      ["discard", "measure", "look", "sketch"].includes(command.type) && !command.probe;
    const clears = connection === "online" && !["mark", "received"].includes(command.type);
    if (!isQuiet) store.update({ settled: false, ...(clears && { problems: [] }) });
    return sent;
  }

  const outbox = createOutbox(transmit, complain);
  const uploader = createUploader(transmit, (bytes) => isOpen() && channel.send(bytes), complain);

  function sendWaiting() {
    if (waiting) outbox.send(waiting);
    waiting = null;
  }

  /** @param {Command} command */
  function send(command) {
    if (uploader.intercept(command)) return;
    if (command.type === "sketch") sketchedAt = performance.now();
    if (command.type === "measure") {
      if (JSON.stringify(command) !== JSON.stringify(measure)) transmit(command);
      measure = command;
    } else if (command.drag && applied < sent) {
      if (waiting?.layer !== command.layer) sendWaiting();
      waiting = command;
      if (!["look", "sketch"].includes(command.type)) store.update({ settled: false });
    } else {
      sendWaiting();
      outbox.send(command);
    }
  }

  /** @param {number} keep How many frames may stay in the queue. */
  function deliver(keep) {
    while (queue.length > keep) store.update(queue.shift() ?? {});
  }

  /** Once a display frame: ask for a new frame, and show the next one that has come. */
  function tick() {
    const now = performance.now();
    const isHeld = now - sketchedAt < PEN_MS || (uploader.isBusy() && now - pulledAt < BUSY_MS);
    if (isHeld) store.requestDraw();
    else if (isOpen() && owed < WINDOW) {
      const frames =
        owed === WINDOW - 1 && now - pulledAt > SLOW_MS && !uploader.isBusy() ? MOST_PER_PULL : 1;
      [owed, pulledAt] = [owed + frames, now];
      channel.send(JSON.stringify({ type: "pull", frames }));
      store.requestDraw();
    }
    deliver(Math.min(SPARE_FRAMES, Math.max(0, queue.length - 1)));
  }

  /** @type {Listener["heard"]} */
  function receive({ reply, snapshot, history, pong, ...parts }) {
    if (connection === "stalled") setConnection("online");
    if (pong) return;
    outbox.hear({ ...parts, reply, snapshot, history });
    if (snapshot) return store.update({ snapshot }); // It travels apart, and is not a frame.
    uploader.hear(parts);
    queue.push(parts);
    if (!reply) {
      owed -= 1;
      return store.requestDraw();
    }
    deliver(0);
    applied = reply.applied;
    if (applied === sent) sendWaiting();
    if (reply.problems.length > 0) store.update({ problems: reply.problems });
    store.update({ settled: applied === sent });
    if (applied <= openedAt) return; // This answers only the diagram's size.
    retryMs = RETRY_MS.first;
    setConnection("online");
  }

  function open() {
    channel = openChannel({
      opened() {
        [applied, openedAt] = [sent, sent];
        if (measure) channel.send(JSON.stringify({ ...measure, id: sent }));
        outbox.connected();
        uploader.reconnected();
      },
      heard: receive,
      closed: reopen,
      stalled: () => connection === "online" && setConnection("stalled"),
      loading: (loading) => store.update({ loading }),
      awaitsExport: outbox.awaitsExport,
    });
  }

  /** @param {Ending} ending */
  function reopen(ending) {
    deliver(0);
    owed = 0;
    sendWaiting();
    outbox.disconnected(ending === "full");
    setConnection(ending);
    if (ending === "resting") {
      const resting = new AbortController();
      resting.signal.onabort = open;
      for (const type of ["pointermove", "pointerdown", "keydown", "popstate"]) {
        addEventListener(type, () => resting.abort(), { signal: resting.signal });
      }
      return;
    }
    // The random part keeps a whole class from coming back at the same moment.
    const wait = ending === "full" ? RETRY_MS.whenFull : retryMs;
    setTimeout(open, wait * (0.5 + Math.random() / 2));
    retryMs = Math.min(2 * retryMs, RETRY_MS.longest);
  }

  setInterval(() => {
    outbox.checkEntry();
    if (document.hidden) tick(); // A hidden tab draws nothing, but still wants its snapshots.
  }, CHECK_MS);
  setConnection("connecting");
  open();
  outbox.checkEntry();
  store.watch(["visit"], ({ visit }) => outbox.visit(visit.address));
  return { send, tick };
}
