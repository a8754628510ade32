// Every piece of visible text that is cut off, sticks out of its control, or lies over other text.
() => {
  const SLACK = 1.5;
  const root = document.querySelector("dialog[open]") ?? document.body;
  const faults = [];
  const pieces = [];
  const say = (text) => JSON.stringify(text.trim().slice(0, 30));
  const cut = (a, b) => ({
    left: Math.max(a.left, b.left),
    right: Math.min(a.right, b.right),
    top: Math.max(a.top, b.top),
    bottom: Math.min(a.bottom, b.bottom),
  });
  const isSolid = (box) => box.right - box.left > SLACK && box.bottom - box.top > SLACK;

  /** What shows of a box. Text that can be scrolled to is not cut off. */
  function shown(element, box, text) {
    for (let outer = element; outer !== document.documentElement; outer = outer.parentElement) {
      const style = getComputedStyle(outer);
      if (style.display === "contents" || style.display === "inline") continue;
      const clips = /paint|strict/.test(style.contain) || outer.matches("button:not(.link)");
      const frame = outer.getBoundingClientRect();
      for (const [overflow, from, to] of [
        [style.overflowX, "left", "right"],
        [style.overflowY, "top", "bottom"],
      ]) {
        if (overflow === "visible" && !clips) continue;
        const isOut = box[from] < frame[from] - SLACK || box[to] > frame[to] + SLACK;
        if (isOut && !/auto|scroll/.test(overflow)) faults.push(`${say(text)} is cut off`);
        box = {
          ...box,
          [from]: Math.max(box[from], frame[from]),
          [to]: Math.min(box[to], frame[to]),
        };
      }
      if (!isSolid(box)) return null;
      if (style.position === "fixed") break;
    }
    if (box.left < -SLACK || box.right > innerWidth + SLACK)
      faults.push(`${say(text)} is off screen`);
    return box;
  }

  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const [node, element] = [walker.currentNode, walker.currentNode.parentElement];
    const isUnseen = element.closest("select, textarea, .tooltip, .spoken, #js-plotly-tester");
    if (!node.data.trim() || isUnseen || !element.checkVisibility({ visibilityProperty: true }))
      continue;
    if (getComputedStyle(element).clipPath.startsWith("inset")) continue;
    const range = document.createRange();
    range.selectNodeContents(node);
    for (const { left, right, top, bottom, width, height } of range.getClientRects()) {
      // A line's box is taller than its letters.
      const [across, down] =
        node.data.length > 1 && height > width && element.closest("svg")
          ? [0.2 * width, 0]
          : [0, 0.2 * height];
      const ink = {
        left: left + across,
        right: right - across,
        top: top + down,
        bottom: bottom - down,
      };
      const box = isSolid(ink) && shown(element, ink, node.data);
      // A phone's dock and a dialog's footer float over what scrolls under them.
      const bar = element.closest(".dock, dialog footer");
      const floats = Boolean(bar) && getComputedStyle(bar).position === "sticky";
      if (box) pieces.push({ box, node, floats });
    }
  }
  pieces.forEach((a, at) => {
    for (const b of pieces.slice(0, at)) {
      if (a.floats === b.floats && isSolid(cut(a.box, b.box))) {
        faults.push(`${say(a.node.data)} lies over ${say(b.node.data)}`);
      }
    }
  });

  const ruler = document.createElement("canvas").getContext("2d");
  for (const box of root.querySelectorAll("select, input[placeholder]")) {
    if (!box.checkVisibility()) continue;
    const style = getComputedStyle(box);
    const text = box.selectedOptions?.[0]?.text ?? box.placeholder ?? "";
    ruler.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    const padding = Number.parseFloat(style.paddingLeft) + Number.parseFloat(style.paddingRight);
    const room = box.clientWidth - padding - (box.options ? 16 : 0);
    if (ruler.measureText(text).width > room + SLACK)
      faults.push(`${say(text)} does not fit its box`);
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("The page scrolls sideways");
  return [...new Set(faults)];
};
