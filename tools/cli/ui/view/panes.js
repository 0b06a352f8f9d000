// Lets the user resize the panes, by dragging the line between two or with the arrow keys.

import { make, part } from "../dom.js";

const KEY_STEP = 24;

/**
 * The size goes into a variable of the stylesheet, which keeps it within bounds.
 * @param {string} id The pane's.
 * @param {string} name
 * @param {"left" | "right" | "top"} side The side of the pane that moves.
 */
function addSplitter(id, name, side) {
  const [pane, isUpright, sign] = [part(id), side !== "top", side === "right" ? 1 : -1];
  const splitter = make("div", {
    className: `splitter ${side}`,
    role: "separator",
    tabIndex: 0,
    ariaLabel: `Resize ${name}`,
    ariaOrientation: isUpright ? "vertical" : "horizontal",
    title: "Drag to resize; double-click to reset",
  });
  const size = () => (isUpright ? pane.offsetWidth : pane.offsetHeight);
  /** @param {number} pixels */
  const resize = (pixels) => document.body.style.setProperty(`--${id}-size`, `${pixels}px`);
  /** @param {PointerEvent} point */
  const along = (point) => (isUpright ? point.clientX : point.clientY);

  splitter.onpointerdown = (start) => {
    const before = size();
    splitter.setPointerCapture(start.pointerId);
    splitter.onpointermove = (now) => resize(before + sign * (along(now) - along(start)));
  };
  splitter.onlostpointercapture = () => (splitter.onpointermove = null);
  splitter.ondblclick = () => document.body.style.removeProperty(`--${id}-size`);
  splitter.onkeydown = (event) => {
    const [back, on] = isUpright ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"];
    if (event.key !== back && event.key !== on) return;
    event.preventDefault();
    resize(size() + sign * (event.key === on ? KEY_STEP : -KEY_STEP));
  };
  pane.append(splitter);
}

addSplitter("left", "the left pane", "right");
addSplitter("right", "the right pane", "left");
addSplitter("why-pane", "the explanation", "top");
