/** @import { Command, State, Store } from "types" */

import { readFrame } from "sources/frame";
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
const RETRY_MS = { first: 200, longest: 2000, whenFull: 8000 };
const CLOSED = { full: 1013, idle: 4000 };
/** A server that is silent for this many checks is asked, then reported, and then given up on. */
const SILENCE = { checkMs: 500, ping: 3, stalled: 8, lost: 120 };

/**
 * The live source: it sends commands to the server and puts its frames in the store.
 * @param {Store} store
 */
export function connect(store) {
  /** @type {WebSocket} */
  let socket;
  let retryMs = RETRY_MS.first;
  /** @type {Partial<State>[]} */
  const queue = [];
  let [owed, pulledAt, sent, applied, openedAt] = [0, 0, 0, 0, 0];
  let [silence, patience, unsent] = [0, SILENCE.lost, 0];
  /** @type {State["connection"]} */
  let connection;
  /** @type {Command | null} The latest size of a drag, while the server works on an earlier one. */
  let waiting = null;
  /** @type {Command | null} Each new connection must be told the diagram's size. */
  let measure = null;

  const isOpen = () => socket.readyState === WebSocket.OPEN;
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
    socket.send(JSON.stringify({ ...command, id: sent }));
    // Merely pointing at something should not clear a message, nor should a new connection.
    const isQuiet = ["discard", "measure", "look"].includes(command.type) && !command.probe;
    if (!isQuiet)
      store.update({ settled: false, ...(connection === "online" && { problems: [] }) });
    return sent;
  }

  const outbox = createOutbox(transmit, complain);
  const uploader = createUploader(transmit, (bytes) => isOpen() && socket.send(bytes), complain);

  function sendWaiting() {
    if (waiting) outbox.send(waiting);
    waiting = null;
  }

  /** @param {Command} command */
  function send(command) {
    if (uploader.intercept(command)) return;
    if (command.type === "measure") {
      if (JSON.stringify(command) !== JSON.stringify(measure)) transmit(command);
      measure = command;
    } else if (command.drag && applied < sent) {
      if (waiting?.layer !== command.layer) sendWaiting();
      waiting = command;
      store.update({ settled: false });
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
    silence = 0;
    if (connection === "stalled") setConnection("online");
    const { reply, snapshot, history, pong, ...parts } = readFrame(data);
    if (pong) return;
    outbox.hear({ ...parts, reply, snapshot, history });
    if (snapshot) return; // It travels apart, and is not a frame.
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

  function listenForSilence() {
    if (!isOpen()) return;
    // A large message that is still going out shows that the line works.
    silence = socket.bufferedAmount < unsent - 1000 ? 0 : silence + 1;
    unsent = socket.bufferedAmount;
    if (silence === SILENCE.ping) socket.send('{"type":"ping"}');
    if (silence >= SILENCE.stalled && connection === "online") setConnection("stalled");
    if (silence < patience || outbox.awaitsExport()) return;
    patience *= 2; // It may only be a large message on a slow line.
    Object.assign(socket, { onclose: null, onmessage: null }).close();
    reopen({ code: 0 });
  }

  function open() {
    const url = new URL(`${document.body.dataset.root}ws`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      [silence, applied, openedAt] = [0, sent, sent];
      if (measure) socket.send(JSON.stringify({ ...measure, id: sent }));
      outbox.connected();
      uploader.reconnected();
    };
    socket.onmessage = receive;
    socket.onclose = reopen;
  }

  /** @param {{code: number}} event */
  function reopen({ code }) {
    deliver(0);
    owed = 0;
    sendWaiting();
    outbox.disconnected(code === CLOSED.full);
    if (code === CLOSED.idle) {
      setConnection("resting");
      const resting = new AbortController();
      resting.signal.onabort = open;
      for (const type of ["pointermove", "pointerdown", "keydown", "popstate"]) {
        addEventListener(type, () => resting.abort(), { signal: resting.signal });
      }
      return;
    }
    setConnection(code === CLOSED.full ? "full" : "offline");
    // The random part keeps a whole class from coming back at the same moment.
    const wait = code === CLOSED.full ? RETRY_MS.whenFull : retryMs;
    setTimeout(open, wait * (0.5 + Math.random() / 2));
    retryMs = Math.min(2 * retryMs, RETRY_MS.longest);
  }

  setInterval(() => {
    outbox.checkEntry();
    listenForSilence();
    if (document.hidden) tick(); // A hidden tab draws nothing, but still wants its snapshots.
  }, SILENCE.checkMs);
  setConnection("connecting");
  open();
  outbox.checkEntry();
  return { send, tick };
}
