/**
 * The channel to a session in this browser: a worker that runs Python.
 *
 * @typedef {object} Site What `playground/site/build.py` tells the page.
 * @property {string} worker
 * @property {string[]} archives
 * @property {number} bytes The archives' size.
 * @property {string} opening
 */

import { readFrame } from "sources/frame";
import { standIn } from "sources/opening";

const RETRY_MS = 3000;

/** @typedef {NonNullable<import("types").State["loading"]>} Loading */

/**
 * Start a worker. A failed download is tried again.
 * @param {Site} site
 * @param {(news: Partial<Loading>) => void} report
 * @returns {Promise<Worker>} Once its session can be spoken to.
 */
function launch(site, report) {
  return new Promise((resolve) => {
    const worker = new Worker(site.worker, { type: "module" });
    let received = 0;
    /** @param {Loading["failure"]} failure */
    function fail(failure) {
      stop(worker);
      report({ failure });
      if (failure !== "download") return;
      setTimeout(() => resolve(launch(site, report)), RETRY_MS * (0.5 + Math.random()));
    }
    worker.onerror = () => fail("download");
    worker.onmessage = ({ data: { bytes, failure, isReady } }) => {
      if (isReady) return resolve(worker);
      if (failure) return fail(failure);
      received += bytes;
      report({ fraction: received / site.bytes, failure: undefined });
    };
    worker.postMessage({ pageUrl: location.href.split("#")[0], archives: site.archives });
  });
}

/** @param {Worker} worker */
function stop(worker) {
  Object.assign(worker, { onmessage: null, onerror: null }).terminate();
}

/**
 * Python begins to load at once, before the page opens its channel.
 * @param {Site} site
 */
export function loadPython(site) {
  /** @type {Loading} */
  let loading = { fraction: 0, isAwaited: false };
  /** @type {import("sources/live").Listener | undefined} */
  let page;
  /** @param {Partial<Loading>} news */
  function report(news) {
    loading = { ...loading, ...news };
    page?.loading(loading);
  }
  let ready = launch(site, report);

  /**
   * @param {import("sources/live").Listener} listener
   * @param {Parameters<typeof standIn>[0]} recording
   * @returns {import("sources/live").Channel}
   */
  function openChannel(listener, recording) {
    page = listener;
    report({ isAwaited: false });
    const opening = standIn(recording, listener.heard, () => report({ isAwaited: true }));
    /** @type {import("sources/live").Channel["send"]} */
    let send = opening.send;
    let isOpen = false;

    /** @param {Worker} worker */
    function goLive(worker) {
      const { catchUp, messages } = opening.end();
      let isTakingOver = Boolean(catchUp);
      send = (message) => worker.postMessage(message);
      if (catchUp) worker.postMessage(catchUp);
      messages.forEach(send);
      worker.onmessage = ({ data }) => {
        const parts = readFrame(data);
        if (parts.reply) {
          // The recording's layout is for a slightly other size. It stays until the next change.
          if (isTakingOver) delete parts.layout;
          isTakingOver = false;
          listener.loading(null);
        }
        listener.heard(parts);
      };
      // The page holds a snapshot, so a new worker can go on from there.
      worker.onerror = () => {
        stop(worker);
        [isOpen, ready] = [false, launch(site, report)];
        listener.closed("offline");
      };
    }

    queueMicrotask(() => {
      isOpen = true;
      listener.opened();
      ready.then(goLive);
    });
    return { isOpen: () => isOpen, send: (message) => send(message) };
  }
  return { ready, openChannel };
}
