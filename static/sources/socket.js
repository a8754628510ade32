/** The channel to a server: a websocket, and a watch on its silences. */

import { readFrame } from "sources/frame";

/** @type {Record<number, import("sources/live").Ending | undefined>} By the close code. */
const ENDINGS = { 1013: "full", 4000: "resting" };
/** A server that is silent for this many checks is asked, then reported, and then given up on. */
const SILENCE = { checkMs: 500, ping: 3, stalled: 8, lost: 120 };
let patience = SILENCE.lost;

/** @type {import("sources/live").OpenChannel} */
export function openSocket(listener) {
  const url = new URL(`${document.body.dataset.root}ws`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  const socket = new WebSocket(url);
  const isOpen = () => socket.readyState === WebSocket.OPEN;
  let [silence, unsent] = [0, 0];

  const watch = setInterval(() => {
    if (!isOpen()) return;
    // A large message that is still going out shows that the line works.
    silence = socket.bufferedAmount < unsent - 1000 ? 0 : silence + 1;
    unsent = socket.bufferedAmount;
    if (silence === SILENCE.ping) socket.send('{"type":"ping"}');
    if (silence >= SILENCE.stalled) listener.stalled();
    if (silence < patience || listener.awaitsExport()) return;
    patience *= 2; // It may only be a large message on a slow line.
    Object.assign(socket, { onclose: null, onmessage: null }).close();
    end({ code: 0 });
  }, SILENCE.checkMs);

  /** @param {{code: number}} event */
  function end({ code }) {
    clearInterval(watch);
    listener.closed(ENDINGS[code] ?? "offline");
  }

  socket.binaryType = "arraybuffer";
  socket.onopen = listener.opened;
  socket.onclose = end;
  socket.onmessage = ({ data }) => {
    silence = 0;
    listener.heard(readFrame(data));
  };
  return { isOpen, send: (message) => socket.send(message) };
}
