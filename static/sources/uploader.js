/**
 * Sending a file over the socket, and keeping it for a server that has lost it.
 *
 * @import { Command, State } from "types"
 */

import { fromShelf, LIFE_MS, shelve } from "sources/shelf";

/** A command waits behind the chunks that are on their way, so over a network they are small. */
const CHUNK_BYTES = { computer: 2 ** 20, network: 2 ** 18, anyone: 2 ** 16 };
const CHUNKS_AHEAD = 6;

/**
 * @param {(command: Command) => void} send
 * @param {(bytes: ArrayBuffer) => void} sendBytes
 * @param {(problem: string) => void} complain
 */
export function createUploader(send, sendBytes, complain) {
  /** @type {{file: File, purpose: unknown, choices: unknown, bytes?: ArrayBuffer, sent: number} | null} */
  let current = null;
  /** @type {Map<string, File>} The tables that have been used, by the server's digest. */
  const atHand = new Map();
  /** @type {(digest: string) => Promise<File | undefined>} */
  const fileOf = async (digest) => atHand.get(digest) ?? (await fromShelf(digest));
  let [ticket, chunk, offered] = [0, CHUNK_BYTES.anyone, ""];

  let isBusy = false;

  function announce() {
    if (!current?.bytes) return;
    const { file, purpose, choices } = current;
    [current.sent, ticket] = [0, ticket + 1];
    send({ type: "upload", name: file.name, size: file.size, purpose, choices, ticket });
  }

  /**
   * @param {File} file
   * @param {unknown} purpose
   */
  async function begin(file, purpose) {
    const own = { file, purpose, choices: {}, sent: 0, bytes: new ArrayBuffer(0) };
    current = null;
    try {
      // The server refuses a file past its limit by the size alone, so that one is not read.
      if (file.size <= Number(document.body.dataset.tableBytes)) {
        own.bytes = await file.arrayBuffer();
        own.file = new File([own.bytes], file.name); // A copy, which later edits cannot spoil.
      }
    } catch {
      return complain(`The browser cannot read ${file.name}. Choose it again.`);
    }
    current = own;
    announce();
  }

  /** @param {State["upload"]} upload */
  function follow({ state, received, digest, ticket: of }) {
    if (!current?.bytes || of !== ticket) return;
    const { bytes, file } = current;
    isBusy = state === "arriving" || state === "reading";
    const end =
      state === "arriving" ? Math.min(bytes.byteLength, received + CHUNKS_AHEAD * chunk) : 0;
    for (; current.sent < end; current.sent += chunk) {
      sendBytes(bytes.slice(current.sent, current.sent + chunk));
    }
    if (state !== "used") return;
    current = null;
    if (!digest) return;
    offered = "";
    atHand.set(digest, file);
    shelve(digest, file, LIFE_MS.table);
  }

  return {
    /**
     * Returns whether the command has been dealt with.
     * @param {Command} command
     */
    intercept(command) {
      if (command.type === "discard") current = null;
      if (command.type === "choose" && current) current.choices = command.choices;
      if (command.file instanceof File) begin(command.file, command.purpose);
      if (command.type === "reopen") {
        fileOf(String(command.digest)).then((file) => {
          if (file && !current) begin(file, "open");
        });
      }
      return command.file instanceof File || command.type === "reopen";
    },

    isBusy: () => isBusy && current !== null,

    reconnected() {
      offered = "";
      announce();
    },

    /** @param {Partial<State>} parts */
    async hear({ tab, data, upload }) {
      if (tab) chunk = CHUNK_BYTES[tab.reach];
      if (upload) follow(upload);
      const { digest = "", hasRows = true } = data?.table ?? {};
      if (data && hasRows) offered = "";
      if (hasRows || !digest || offered === digest || current) return;
      offered = digest;
      const file = await fileOf(digest);
      if (file && !current) begin(file, "open");
    },
  };
}
