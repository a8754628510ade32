/**
 * The files that a teacher has collected for each challenge. The browser keeps them, and a session
 * only marks them, so a reload or a restarted server loses none.
 *
 * @import { Send, Store } from "types"
 * @typedef {{name: string, size: number, data: string}} GivenFile Its bytes are in base64.
 */

import { changeList } from "sources/shelf";

/** A larger file goes in a message of its own. */
const BATCH = { characters: 500_000, files: 200 };
const NOT_KEPT =
  "This browser does not let the page keep hand-ins. Download the CSV before you reload.";

/**
 * @param {GivenFile[]} files
 * @param {GivenFile[]} more
 */
function withNew(files, more) {
  const keyOf = (/** @type {GivenFile} */ { name, size, data }) => `${size} ${data} ${name}`;
  return [...new Map([...files, ...more].map((file) => [keyOf(file), file])).values()];
}

/**
 * @param {Store} store
 * @param {Send} send
 * @param {() => void} onChange
 */
export function keepHandIns(store, send, onChange) {
  /** @type {Map<string, Promise<{files: GivenFile[]}>>} By the lesson's id. */
  const lists = new Map();
  /** @type {{id: string, files: GivenFile[]} | null} Those of the lesson that is being marked. */
  let shown = null;
  /** How many files the session has been sent, or null if it has to start afresh. @type {number | null} */
  let sent = null;
  let [lessonId, isWanted, isAwaited] = ["", false, false];

  /** @param {string} id */
  function listOf(id) {
    const list = lists.get(id) ?? changeList(`hand-ins ${id}`).then((files = []) => ({ files }));
    lists.set(id, list);
    return list;
  }

  async function follow() {
    const id = lessonId;
    const files = id && isWanted ? (await listOf(id)).files : null;
    if (id !== lessonId) return;
    if (shown?.id !== id) sent = null;
    shown = files && { id, files };
    onChange();
    sync();
  }

  /** @type {(id: string, more: GivenFile[]) => Promise<void>} */
  async function add(id, more) {
    const list = await listOf(id);
    list.files = withNew(list.files, more);
    const change = (/** @type {GivenFile[]} */ kept) => withNew(kept, more);
    if (!(await changeList(`hand-ins ${id}`, change))) store.update({ problems: [NOT_KEPT] });
    await follow();
  }

  const sync = store.watch(["connection"], ({ connection }) => {
    if (connection !== "online" && connection !== "stalled") [sent, isAwaited] = [null, false];
    if (connection !== "online" || !shown || isAwaited || sent === shown.files.length) return;
    const start = sent ?? 0;
    /** @type {GivenFile[]} */
    const files = [];
    let characters = 0;
    for (const file of shown.files.slice(start, start + BATCH.files)) {
      characters += file.data.length;
      if (characters > BATCH.characters && files.length > 0) break;
      files.push(file);
    }
    [sent, isAwaited] = [start + files.length, true];
    send({ type: "mark", start, files });
  });
  store.watch(["settled"], ({ settled }) => {
    if (settled) isAwaited = false;
    sync();
  });
  store.watch(["lesson", "tab"], ({ lesson, tab }) => {
    const id = lesson.hasChallenge && !tab.watching ? String(lesson.id) : "";
    const wants = isWanted || Boolean(tab.context?.presents);
    if (id === lessonId && wants === isWanted) return;
    [lessonId, isWanted, isAwaited] = [id, wants, false];
    follow();
  });

  let given = 0;
  store.watch(["marks"], ({ marks }) => {
    given = marks.files;
  });

  const heard = new Set();
  store.watch(["arrivals"], async ({ arrivals: { handIns } }) => {
    const news = handIns.filter(([id]) => !heard.has(id));
    for (const [id] of news) heard.add(id);
    for (const lesson of new Set(news.map(([, lesson]) => lesson))) {
      const ofLesson = news.filter((each) => each[1] === lesson);
      await add(
        lesson,
        ofLesson.map(([, , data]) => ({ name: "the room", size: 0, data })),
      );
    }
    // Only now may their senders be told. One that comes again, its receipt lost, is new again.
    if (news.length > 0) send({ type: "received", ids: news.map(([id]) => id) });
    for (const [id] of news) heard.delete(id);
  });

  return {
    /** The table is about to be looked at. */
    want() {
      isWanted = true;
      if (!isAwaited && sent !== given) sent = null; // A full server has refused some.
      follow();
    },
    count: () => shown?.files.length ?? 0,
    /** @param {GivenFile[]} files */
    add: (files) => add(lessonId, files),
    async clear() {
      const id = lessonId;
      (await listOf(id)).files = [];
      await changeList(`hand-ins ${id}`, () => []);
      [sent, isAwaited] = [null, false];
      await follow();
    },
  };
}
