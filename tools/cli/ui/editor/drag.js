// Drags a node, or a new one, to a place in the tree. A press that does not move is a click.

/** @import { Target } from "./types.js" */
import { part } from "../dom.js";
import { isEditable, on, select, store } from "../store.js";
import { nudge } from "../view/viewport.js";
import { edit, stamp } from "./edit.js";

/** @typedef {(point: PointerEvent, moved?: number) => Target | undefined} Aim */

/** Follows a press on a box, which another editor's save may give another index meanwhile. @param {PointerEvent} start @param {number} index @param {Aim} aim */
export function dragBox(start, index, aim) {
  const [item, { label, isFixed }] = [store.keys[index], store.program.items[index]];
  const now = () => store.keys.indexOf(item);
  drag(
    start,
    isEditable() && !isFixed ? label : "",
    (point) => aim(point, now()),
    { what: "move", item },
    () => select(now() < 0 ? null : now()),
  );
}

/**
 * @param {PointerEvent} start
 * @param {string} label What follows the pointer.
 * @param {Aim} aim
 * @param {object} dropped The edit that a drop makes, but for its place.
 * @param {() => void} clicked
 */
export function drag(start, label, aim, dropped, clicked) {
  if (start.button !== 0) return;
  const [ghost, listeners] = [part("ghost"), new AbortController()];
  const { signal } = listeners;
  const since = stamp();
  let isDragging = false;
  /** @type {{ at: string, place: string } | undefined} */
  let target;

  const end = () => {
    listeners.abort();
    ghost.hidden = part("drop").hidden = true;
  };
  /** @param {PointerEvent} point */
  const follow = (point) => {
    isDragging ||= Math.hypot(point.clientX - start.clientX, point.clientY - start.clientY) > 5;
    if (!isDragging || !label) return;
    Object.assign(ghost, { hidden: false, textContent: label });
    ghost.style.transform = `translate(${point.clientX + 12}px, ${point.clientY + 12}px)`;
    part("drop").hidden = true;
    nudge(point);
    const aimed = aim(point);
    target = aimed && { at: store.keys[aimed.at], place: aimed.place };
  };
  const release = () => {
    end();
    if (!isDragging) clicked();
    else if (target) edit(() => ({ ...dropped, ...target }), since);
  };
  addEventListener("pointermove", follow, { signal });
  addEventListener("pointerup", release, { signal });
  addEventListener("pointercancel", end, { signal });
  addEventListener("keydown", (event) => event.key === "Escape" && end(), { signal });
}

// The boxes may have moved from under the marker.
on(["version"], () => (part("drop").hidden = true));
