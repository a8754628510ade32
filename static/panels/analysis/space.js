/** Hidden space: the input grid and the points, as one layer sees them. */

import { find, setText, trackSize } from "draw/dom";
import { axis, createFigure, fill, stroke } from "draw/plot";

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const [layer, ...axes] = element.querySelectorAll("select");
  const draw = createFigure(find(element, "#space"));
  let offered = "";
  element.addEventListener("change", ({ target }) => {
    const choice = target === layer ? 0 : /** @type {HTMLSelectElement} */ (target).selectedIndex;
    const units = axes.map((select) => select.selectedIndex - 2);
    // Choosing one unit gives the other direction a different one.
    const both = units.map((unit, at) => (unit < 0 ? Number(units[1 - at] === 0) : unit));
    send({ type: "look", space: [layer.selectedIndex, ...([[], [0]][choice] ?? both)] });
  });

  const redraw = store.watch(
    ["study", "network", "theme"],
    ({ study, network: { sizes }, theme }) => {
      const { points, grid: lines, labels, perLine = 1, layer: shown = 0, units = [] } = study;
      if (study.tab !== "space" || !points || !lines || !labels || area.width === 0) return;
      if (offered !== [sizes, shown, units].join()) {
        offered = [sizes, shown, units].join();
        layer.replaceChildren(
          ...sizes.slice(1).map((_, at) => new Option(at ? `Layer ${at}` : "Inputs")),
        );
        layer.selectedIndex = shown;
        axes.forEach((select, at) => {
          const names = Array.from({ length: sizes[shown] }, (_, unit) => `Unit ${unit + 1}`);
          select.replaceChildren(
            ...[at ? "The rest" : "As read next", `Component ${at + 1}`, ...names].map(
              (name) => new Option(name),
            ),
          );
          select.selectedIndex =
            units.length < 2 ? units.length : Math.min(units[at], names.length - 1) + 2;
        });
      }
      setText(find(element, ".caption-line"), study.caption ?? "");

      /** @type {(array: Float32Array, at: number) => number[]} */
      const place = (array, at) =>
        [area.width * array[2 * at], area.height * array[2 * at + 1]].map(Math.round);
      const grid = Array.from(
        { length: lines.length / 2 },
        (_, at) => `${at % perLine ? "L" : "M"}${place(lines, at)}`,
      );
      const size = labels.length > 20 ? 4 : 9;
      const shapes = [...new Set(labels)].map((label) => {
        const own = [...labels.keys()]
          .filter((at) => labels[at] === label)
          .map((at) => place(points, at));
        return fill(
          own
            .map(
              ([x, y]) => `M${x - size},${y}L${x},${y + size}L${x + size},${y}L${x},${y - size}Z`,
            )
            .join(""),
          theme.ofClass(label),
        );
      });
      const all = [stroke(grid.join(""), theme.ofStep(0), 1), ...shapes].filter(({ path }) => path);
      draw(theme, [area.width, area.height], all, () => {
        const [xaxis, yaxis] = [area.width, area.height].map((most) =>
          axis([-12, most + 12], { visible: false }),
        );
        return { layout: { ...area, margin: { l: 0, r: 0, t: 0, b: 0 }, xaxis, yaxis } };
      });
    },
  );
  const area = trackSize(find(element, ".stage"), redraw);
}
