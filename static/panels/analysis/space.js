/** Hidden space: the input grid and the points, as one layer sees them. */

import { fillKey, withText } from "draw/cells";
import { find, setText, trackSize } from "draw/dom";
import { blankContext, paintGreys } from "draw/pixels";
import { axis, createFigure, fill, stroke } from "draw/plot";

const EDGE = 14;

/**
 * Points that lie close together share one tag, which stands on the side with more room.
 * @param {{name: string, at: number[]}[]} spots
 * @param {{width: number, height: number}} area
 */
function nameTags(spots, { width, height }) {
  /** @type {typeof spots} */
  const tags = [];
  for (const { name, at } of spots) {
    const near = tags.find(
      (tag) => Math.abs(tag.at[1] - at[1]) < 18 && Math.abs(tag.at[0] - at[0]) < 70,
    );
    if (near) near.name += ` and ${name}`;
    else tags.push({ name, at });
  }
  return tags.map(({ name, at: [x, y] }) => {
    const tag = withText("span", name, { className: x > width / 2 ? "before" : "after" });
    Object.assign(tag.style, { left: `${x}px`, top: `${height - y}px` });
    return tag;
  });
}

/**
 * The pictures themselves, each framed in its class's colour. One that would cover another is left
 * as a point.
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} area
 * @param {HTMLCanvasElement} strip All the pictures, one below another.
 * @param {{at: number[], colour: string}[]} spots
 */
function placePictures(canvas, { width, height }, strip, spots) {
  const [side, size] = [strip.width, height > 300 ? 26 : 18];
  const context = blankContext(canvas, width, height);
  context.imageSmoothingEnabled = size * devicePixelRatio < 2 * side;
  /** @type {number[][]} */
  const taken = [];
  spots.forEach(({ at: [x, y], colour }, row) => {
    if (taken.some(([a, b]) => Math.max(Math.abs(a - x), Math.abs(b - y)) < size + 2)) return;
    taken.push([x, y]);
    const [left, top] = [x - size / 2, height - y - size / 2];
    context.fillStyle = colour;
    context.fillRect(left - 2, top - 2, size + 4, size + 4);
    context.drawImage(strip, 0, row * side, side, side, left, top, size, size);
  });
}

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const [layer, ...axes] = element.querySelectorAll("select");
  const draw = createFigure(find(element, "#space"));
  const [canvas, strip] = [find(element, "canvas", HTMLCanvasElement), withText("canvas", "")];
  let offered = "";
  store.watch(["pictures"], ({ pictures: { first, side } }) => {
    canvas.hidden = !side;
    if (side) paintGreys(strip, first, side);
  });
  element.addEventListener("change", ({ target }) => {
    const choice = target === layer ? 0 : /** @type {HTMLSelectElement} */ (target).selectedIndex;
    const units = axes.map((select) => select.selectedIndex - 2);
    // Choosing one unit gives the other direction a different one.
    const both = units.map((unit, at) => (unit < 0 ? Number(units[1 - at] === 0) : unit));
    send({ type: "look", space: [layer.selectedIndex, ...([[], [0]][choice] ?? both)] });
  });

  const redraw = store.watch(
    ["study", "network", "pictures", "theme"],
    ({ study, network: { sizes }, theme }) => {
      const { points, grid: lines, labels, perLine = 1, layer: shown = 0, units = [] } = study;
      if (study.tab !== "space" || !points || !lines || !labels || area.width === 0) return;
      if (offered !== [sizes, shown, units].join()) {
        offered = [sizes, shown, units].join();
        layer.replaceChildren(
          ...sizes.slice(1).map((_, at) => new Option(at ? `Hidden layer ${at}` : "Inputs")),
        );
        layer.selectedIndex = shown;
        axes.forEach((select, at) => {
          const names = Array.from({ length: sizes[shown] }, (_, unit) => `Unit ${unit + 1}`);
          select.replaceChildren(
            ...[at ? "The rest" : "What matters next", `Spread ${at + 1}`, ...names].map(
              (name) => new Option(name),
            ),
          );
          select.selectedIndex =
            units.length < 2 ? units.length : Math.min(units[at], names.length - 1) + 2;
        });
      }
      setText(find(element, ".caption-line"), study.caption ?? "");

      fillKey(find(element, ".key"), study.key ?? [], theme);

      /** @type {(array: Float32Array, at: number) => number[]} */
      const place = (array, at) =>
        [area.width, area.height].map((side, up) =>
          Math.round(EDGE + (side - 2 * EDGE) * array[2 * at + up]),
        );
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
      if (!canvas.hidden) {
        const placed = Array.from(labels, (label, at) => ({
          at: place(points, at),
          colour: theme.ofClass(label),
        }));
        placePictures(canvas, area, strip, placed);
      }
      const spots = (study.names ?? []).map((name, at) => ({ name, at: place(points, at) }));
      find(element, ".printed").replaceChildren(...nameTags(spots, area));
      const all = [stroke(grid.join(""), theme.ofStep(0), 1), ...shapes].filter(({ path }) => path);
      draw(theme, [area.width, area.height], all, () => {
        const [xaxis, yaxis] = [area.width, area.height].map((most) =>
          axis([0, most], { visible: false }),
        );
        return { layout: { ...area, margin: { l: 0, r: 0, t: 0, b: 0 }, xaxis, yaxis } };
      });
    },
  );
  const area = trackSize(find(element, ".stage"), redraw);
}
