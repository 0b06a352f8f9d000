// Tells a drag from a click, and follows it.

/** @import { Target } from "./types.js" */
import { part } from "../dom.js";
import { nudge } from "../view/viewport.js";

/**
 * @param {PointerEvent} start
 * @param {string} label What follows the pointer.
 * @param {(point: PointerEvent) => Target | undefined} aim
 * @param {(target: Target) => void} dropped
 * @param {() => void} clicked
 */
export function drag(start, label, aim, dropped, clicked) {
  if (start.button !== 0) return;
  const [ghost, listeners] = [part("ghost"), new AbortController()];
  const { signal } = listeners;
  let isDragging = false;
  /** @type {Target | undefined} */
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
    target = aim(point);
  };
  const release = () => {
    end();
    if (!isDragging) clicked();
    else if (target) dropped(target);
  };
  addEventListener("pointermove", follow, { signal });
  addEventListener("pointerup", release, { signal });
  addEventListener("pointercancel", end, { signal });
  addEventListener("keydown", (event) => event.key === "Escape" && end(), { signal });
}
