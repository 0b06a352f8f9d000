// Pans and zooms the graph.

import { part } from "../dom.js";

const [LEAST, MOST, MARGIN] = [0.01, 2, 40];
const graph = part("graph");

/** The graph's origin is `x` and `y` from the corner of its pane. */
export const view = { x: MARGIN, y: MARGIN, zoom: 1 };

/** @type {() => void} */
let moved = () => {};

/** @param {Partial<typeof view>} change */
function move(change) {
  Object.assign(view, change);
  moved();
}

/** Where a point of the screen is in the graph. @param {{ clientX: number, clientY: number }} point */
export function toGraph({ clientX, clientY }) {
  const { left, top } = graph.getBoundingClientRect();
  return { x: (clientX - left - view.x) / view.zoom, y: (clientY - top - view.y) / view.zoom };
}

/** The part of the graph that is in view. */
export function visible() {
  const [left, top] = [-view.x / view.zoom, -view.y / view.zoom];
  return {
    left,
    top,
    right: left + graph.clientWidth / view.zoom,
    bottom: top + graph.clientHeight / view.zoom,
  };
}

/** Keeps a point of the pane where it is. @param {number} factor */
function zoomBy(factor, x = graph.clientWidth / 2, y = graph.clientHeight / 2) {
  const zoom = Math.min(MOST, Math.max(LEAST, view.zoom * factor));
  move({
    zoom,
    x: x - ((x - view.x) * zoom) / view.zoom,
    y: y - ((y - view.y) * zoom) / view.zoom,
  });
}

/**
 * Shows all of a graph, unless it would be smaller than `least`. It then shows the left of it at `y`.
 * @param {number} width @param {number} height @param {number} y
 */
export function fit(width, height, y, least = LEAST) {
  const [across, down] = [graph.clientWidth - 2 * MARGIN, graph.clientHeight - 2 * MARGIN];
  const zoom = Math.max(least, Math.min(1.1, across / width, down / height));
  const x = MARGIN + Math.max(0, (across - width * zoom) / 2);
  const spare = down - height * zoom;
  const centered = down / 2 - y * zoom;
  move({ zoom, x, y: MARGIN + (spare >= 0 ? spare / 2 : Math.max(spare, Math.min(0, centered))) });
}

/** @typedef {{ x: number, y: number, width: number }} Area */

/** Pans as little as brings a box into view. @param {Area} box */
export function panTo({ x, y, width }) {
  /** @param {number} from @param {number} to @param {number} room */
  const shift = (from, to, room) => Math.max(20 - from, Math.min(0, room - 20 - to));
  const [left, middle] = [view.x + x * view.zoom, view.y + y * view.zoom];
  move({
    x: view.x + shift(left, left + width * view.zoom, graph.clientWidth),
    y: view.y + shift(middle - 20, middle + 50, graph.clientHeight),
  });
}

/** Brings a box into view, large enough to read. @param {Area} box */
export function reveal(box) {
  if (view.zoom < 0.4) zoomBy(0.8 / view.zoom);
  panTo(box);
}

/** Pans if a drag is near an edge of the pane. @param {PointerEvent} point */
export function nudge({ clientX, clientY }) {
  const { left, top, right, bottom } = graph.getBoundingClientRect();
  if (clientX < left || clientX > right || clientY < top || clientY > bottom) return;
  /** @param {number} at @param {number} low @param {number} high */
  const push = (at, low, high) => (at < low + 24 ? 14 : at > high - 24 ? -14 : 0);
  move({ x: view.x + push(clientX, left, right), y: view.y + push(clientY, top, bottom) });
}

/** @param {() => void} listener @param {() => void} clicked Hears of a click on the background. */
export function watchViewport(listener, clicked) {
  moved = listener;
  new ResizeObserver(listener).observe(graph);
  part("zoom-in").onclick = () => zoomBy(1.3);
  part("zoom-out").onclick = () => zoomBy(1 / 1.3);

  graph.addEventListener(
    "wheel",
    (event) => {
      if (event.target instanceof Element && event.target.closest("#errors")) return;
      event.preventDefault();
      const { left, top } = graph.getBoundingClientRect();
      const step = event.deltaMode ? 30 : 1;
      // A pinch comes as a wheel with Ctrl.
      if (event.ctrlKey || event.metaKey) {
        const amount = Math.max(-40, Math.min(40, event.deltaY * step));
        zoomBy(Math.exp(-amount / 150), event.clientX - left, event.clientY - top);
      } else move({ x: view.x - event.deltaX * step, y: view.y - event.deltaY * step });
    },
    { passive: false },
  );

  graph.onpointerdown = (start) => {
    if (start.target !== graph) return;
    const { x, y } = view;
    graph.setPointerCapture(start.pointerId);
    graph.onpointermove = (now) =>
      move({ x: x + now.clientX - start.clientX, y: y + now.clientY - start.clientY });
    graph.onlostpointercapture = () => {
      graph.onpointermove = null;
      if (Math.hypot(view.x - x, view.y - y) < 4) clicked();
    };
  };
}
