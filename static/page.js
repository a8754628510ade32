/** What the live page and a recording share: the store, its one animation loop, and the theme. */

/** @import { Mount, Send, Store } from "types" */

import { readTheme } from "draw/colour";
import { find } from "draw/dom";
import { createStore } from "store";

/**
 * @param {(store: Store) => {send: Send, tick: (now: number) => void}} openSource
 * @param {Record<string, Mount>} panels Each goes in the element that names it, or the whole page.
 */
export function startPage(openSource, panels) {
  let drawRequested = false;
  const store = createStore(() => {
    if (drawRequested) return;
    drawRequested = true;
    requestAnimationFrame((now) => {
      drawRequested = false;
      source.tick(now);
      store.draw();
    });
  });
  const source = openSource(store);

  const followTheme = () => store.update({ theme: readTheme() });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", followTheme);
  followTheme();

  for (const [name, mount] of Object.entries(panels)) {
    mount(find(document, `[data-panel~="${name}"]`), store, source.send);
  }
  return store;
}
