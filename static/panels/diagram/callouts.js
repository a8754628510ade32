/** Two notes that point at a line and at a unit. Each goes for good once it is dismissed. */

import { find } from "draw/dom";
import { pointOnEdge } from "draw/geometry";
import { readLasting, writeLasting } from "sources/storage";

/**
 * @param {string} name
 * @param {boolean} [isDismissed] Sets it first.
 */
function dismissed(name, isDismissed = false) {
  if (isDismissed) writeLasting(`callout-${name}`, true);
  return isDismissed || readLasting(`callout-${name}`) !== null;
}

/** @type {(x: number, y: number) => string} A ring round a point, with a line down from it. */
const leader = (x, y) => `M${x},${y + 5}a5,5 0 1 1 0.1,0V9999`;

/** @type {import("types").Mount} */
export function mount(element, store) {
  const network = /** @type {HTMLElement} */ (element.closest(".network"));
  const callouts = /** @type {HTMLElement[]} */ ([...element.children]);
  for (const callout of callouts) {
    const name = String(callout.dataset.name);
    callout.hidden = dismissed(name);
    find(callout, "button").addEventListener("click", () => {
      callout.hidden = dismissed(name, true);
      find(network, ".stage").focus({ preventScroll: true });
      showAgain();
    });
  }

  const notes = [...find(network, ".notes").children].filter(({ id }) => id !== "edges-note");
  const showAgain = store.watch(
    ["setup", "network", "timeline", "caption", "lesson"],
    ({ setup, network: shown, caption, lesson }) => {
      const { hide, hints } = setup.values;
      const hasNote = notes.some((note) => !note.hasAttribute("hidden"));
      const isWanted = !(
        hide ||
        caption.note ||
        lesson.id ||
        hints === "off" ||
        shown.lineMeans ||
        shown.edges ||
        shown.numbers ||
        hasNote
      );
      const due = callouts.filter((each) => isWanted && !each.hidden);
      const names = due.map((each) => each.dataset.name).join(" ");
      if (network.dataset.callouts === names) return;
      [network.dataset.callouts, element.hidden] = [names, !names];
    },
  );

  const [toLine, toSquare] = network.querySelectorAll(".leaders path");
  store.watch(["placed"], ({ placed: { columns, isCurved } }) => {
    const [from, to, unit] = [0, 1, Math.max(1, columns.length - 2)].map(
      (column) => columns[column][columns[column].length - 1],
    );
    const { x, y } = pointOnEdge({ from, to, curved: isCurved }, 0.4);
    toLine.setAttribute("d", leader(x, y));
    toSquare.setAttribute("d", leader(unit.x + 0.6 * unit.half, unit.y + 0.6 * unit.half));
  });
}
