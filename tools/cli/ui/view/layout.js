// Lays a tree out as `bt graph` does: children from top to bottom in the order in which they run,
// to the right of their parent, or below it if there is only one.

/** @import { Item } from "../types.js" */

export const HEIGHT = 28;
const ROW = 40;
const STEP = 33;
const GAP = 40;

/**
 * @typedef {object} Box
 * @property {number} index
 * @property {number} x
 * @property {number} y Its middle.
 * @property {number} width
 * @property {number} reach The right edge of the widest of it and those that it hangs from.
 */

/**
 * Gives the boxes that are not folded away, by index.
 * @param {Item[]} items
 * @param {(index: number) => boolean} isFolded
 * @param {(item: Item) => number} widthOf
 * @returns {Map<number, Box>}
 */
export function layOut(items, isFolded, widthOf) {
  const childrenOf = items.map((item, index) => (isFolded(index) ? [] : item.children));
  // How tall each subtree is, where its top is in its parent's, and where its own box is in it.
  const [heights, tops, middles] = [0, 0, 0].map(() => new Float64Array(items.length));
  for (let index = items.length - 1; index >= 0; index--) {
    const children = childrenOf[index];
    let height = 0;
    for (const child of children) [tops[child], height] = [height, height + heights[child]];
    const [first, last] = [children[0], children[children.length - 1]].map(
      (child) => tops[child] + middles[child],
    );
    const middle =
      children.length === 0
        ? 0
        : children.length === 1
          ? first - STEP
          : Math.round((first + last) / 2);
    const shift = Math.max(0, -middle);
    for (const child of children) tops[child] += shift;
    [middles[index], heights[index]] = [middle + shift, Math.max(ROW, height + shift)];
  }

  /** @type {Map<number, Box>} */
  const boxes = new Map();
  items.forEach((item, index) => {
    const parent = item.parent === null ? undefined : boxes.get(item.parent);
    if (item.parent !== null && (!parent || isFolded(item.parent))) return;
    const hangs = parent && childrenOf[parent.index].length === 1;
    const [x, width] = [!parent ? 0 : hangs ? parent.x : parent.reach + GAP, widthOf(item)];
    tops[index] += parent ? tops[parent.index] : 0;
    boxes.set(index, {
      index,
      x,
      y: tops[index] + middles[index],
      width,
      reach: Math.max(x + width, hangs ? parent.reach : 0),
    });
  });
  return boxes;
}

/** The line from a box to its child, as part of an SVG path. @param {Box} parent @param {Box} child */
export function edge(parent, { x, y }) {
  if (x === parent.x) return `M${x + 14} ${parent.y}V${y}`;
  const [bend, radius] = [x - GAP / 2, Math.max(-8, Math.min(8, (y - parent.y) / 2))];
  return `M${parent.x + parent.width} ${parent.y}H${bend}V${y - radius}Q${bend} ${y} ${bend + Math.abs(radius)} ${y}H${x}`;
}
