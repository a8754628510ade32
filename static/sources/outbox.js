/**
 * Commands on their way to the server. Each is kept until a snapshot holds its effect. A server
 * that resumes from the last snapshot can then be given the rest, and does each exactly once.
 *
 * @import { TabContext } from "frames"
 * @import { Entry, Pending } from "sources/entries"
 * @import { Command, State } from "types"
 */

import { afterFrame, followEntries, NO_RUN } from "sources/entries";
import { readSession, writeSession } from "sources/storage";

/** These change nothing, or their panels send them again. */
const NOT_KEPT = ["look", "share", "choose", "discard", "draft", "hand-in", "mark", "received"];
/** These belong to the tab, and not to the run of one history entry. */
const OF_THE_TAB = ["export", "unshare"];
/** These need a file that the server has lost. */
const NOT_REPEATED = ["adopt", "attach", "show", "save-marks"];
/** A command that has twice been cut off may be the cause. */
const MOST_FAILURES = 2;
/** Commands stop waiting for a run that makes no headway, as when its file is gone. */
const PATIENCE_MS = 10_000;
const NOT_DONE = "The connection was lost, so your last action was not carried out. Try it again.";

/**
 * @param {(command: Command) => number | undefined} transmit Returns its id, if it could be sent.
 * @param {(problem: string) => void} complain
 */
export function createOutbox(transmit, complain) {
  /** @type {Entry | null} The entry that the browser is at. */
  let entry = null;
  /** @type {{from: number, entry: Entry}[]} Whose run the server holds, from which command on. */
  let turns = [];
  /** @type {Pending[]} */
  let ofTheTab = [];
  let [served, applied] = [NO_RUN, 0];
  /** @type {number | undefined} The id of the pen's last move, whose answer has nothing to save. */
  let sketched;

  /**
   * A resumed run must get its rows back and catch up before a command can act on it.
   * @type {{from: number, epoch: number, hasRows?: boolean} | null}
   */
  let resuming = null;
  let patienceTimer = 0;

  /** @param {Pending} pending */
  function dispatch(pending) {
    pending.id = resuming ? undefined : transmit(pending.command);
  }

  function dispatchAll() {
    const unsent = ofTheTab.filter(({ id }) => id === undefined);
    [...(entry?.pending ?? []), ...unsent].forEach(dispatch);
  }

  function stopWaiting() {
    if (!resuming) return;
    resuming = null;
    dispatchAll();
  }

  /** @param {Partial<State>} parts */
  function followResuming({ progress, upload, reply }) {
    if (!resuming || applied < resuming.from) return;
    const lacksRows = resuming.hasRows && !served.hasRows;
    const isBehind = served.hasRows && served.playing && served.epoch < resuming.epoch;
    if (upload?.state === "failed" || !(lacksRows || isBehind)) return stopWaiting();
    if (!(progress || upload || reply)) return;
    clearTimeout(patienceTimer);
    patienceTimer = setTimeout(stopWaiting, PATIENCE_MS);
  }

  /**
   * A room, and whether it may see rows, belong to the tab and not to one of its entries.
   * @param {TabContext} context
   */
  function roomFor(context) {
    const { presents, presents_rows_of } = served.context ?? context;
    const isOver = readSession(`ended ${presents}`);
    return isOver ? { presents: null, presents_rows_of: null } : { presents, presents_rows_of };
  }

  /** @param {boolean} serverHasRun It holds the run that this entry began as a copy of. */
  function openEntry(serverHasRun) {
    if (!entry) return;
    const { entry: _, pending, hasRows, playing: __, ...saved } = entry;
    const isOpening = pending[0]?.command.type === "open";
    if (saved.context) saved.context = { ...saved.context, ...roomFor(saved.context) };
    let from;
    if (saved.snapshot && !serverHasRun) from = transmit({ type: "open", ...saved });
    else if (!isOpening) from = transmit({ type: "open", address: saved.address });
    clearTimeout(patienceTimer);
    resuming = from && saved.snapshot && !isOpening ? { from, epoch: saved.epoch, hasRows } : null;
    const last = pending.at(-1)?.command;
    if (last?.type === "resize" && last.drag) pending.push({ command: { type: "release" } });
    dispatchAll();
    from ??= pending[0]?.id;
    if (from !== undefined) turns.push({ from, entry });
  }

  const entries = followEntries((reached, isNew) => {
    entry = reached;
    openEntry(isNew && turns.length > 0);
  });

  /** @param {(pending: Pending) => boolean} isOver */
  function forget(isOver) {
    for (const each of [entry, ...turns.map((turn) => turn.entry)]) {
      if (each) each.pending = each.pending.filter((pending) => !isOver(pending));
    }
    ofTheTab = ofTheTab.filter((pending) => !isOver(pending));
  }

  return {
    checkEntry: entries.check,
    visit: entries.visit,
    awaitsExport: () => ofTheTab.some(({ command }) => command.type === "export"),

    /** @param {Command} command */
    send(command) {
      const pending = { command };
      const list = OF_THE_TAB.includes(command.type) ? ofTheTab : (entry?.pending ?? []);
      const last = list.at(-1)?.command;
      // Every size of a drag starts from the same state, so only the latest matters.
      if (command.drag && last?.drag && last.layer === command.layer) list.pop();
      if (command.type === "sketch") {
        sketched = transmit(command);
        return;
      }
      if (NOT_KEPT.includes(command.type)) return void transmit(command);
      if (NOT_REPEATED.includes(command.type)) stopWaiting();
      list.push(pending);
      dispatch(pending);
    },

    connected() {
      turns = [];
      openEntry(false);
    },

    /** @param {boolean} wasTurnedAway The server was full, and so read nothing. */
    disconnected(wasTurnedAway) {
      /** @param {Pending} pending */
      const isHopeless = ({ command, failures = 0 }) =>
        NOT_REPEATED.includes(command.type) || failures >= MOST_FAILURES;
      const all = [...(entry?.pending ?? []), ...ofTheTab];
      for (const each of all) {
        if (each.id !== undefined && !wasTurnedAway) each.failures = (each.failures ?? 0) + 1;
        each.id = undefined;
      }
      if (all.some(isHopeless)) complain(NOT_DONE);
      forget(isHopeless);
      [turns, resuming] = [[], null];
    },

    /** @param {Partial<State>} parts */
    hear(parts) {
      const { reply, history, download } = parts;
      applied = (reply ?? history)?.applied ?? applied;
      while (turns.length > 1 && turns[1].from <= applied) turns.shift();
      const room = served.context?.presents;
      served = afterFrame(served, parts);
      if (room && room !== served.context?.presents) writeSession(`ended ${room}`, "true");
      const owner = turns[0]?.from <= applied ? turns[0].entry : null;
      if (!owner) return;
      Object.assign(owner, served);
      if (!history) followResuming(parts); // A snapshot comes before the frame that describes it.
      if (!(reply || history)) return;
      // An export is over when its file or its refusal comes, which may be in a later reply.
      const isExportOver = Boolean(download || reply?.problems.length);
      const isSaved = reply?.isSaved ?? true;
      forget(({ command, id = Number.POSITIVE_INFINITY }) => {
        if (id > applied) return false;
        if (!OF_THE_TAB.includes(command.type)) return isSaved;
        return command.type === "export" ? isExportOver : Boolean(reply);
      });
      if (history || applied !== sketched) entries.saveSoon(owner);
      if (reply && owner === entry) entries.showAddress();
    },
  };
}
