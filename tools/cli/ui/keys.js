// The keyboard.

import { toggleOpen } from "./api.js";
import { part } from "./dom.js";
import { fitAll } from "./view/graph.js";
import { select, store, toggleBreakpoint, toggleFold } from "./store.js";
import { go, pause, step, togglePlay } from "./run/timeline.js";

/** @param {(item: number) => unknown} act */
export const withSelected = (act) => () => store.selected !== null && act(store.selected);

/** @param {-1 | 1} direction */
const walk = (direction) => () => {
  const next = (store.selected ?? -1) + direction;
  if (store.program.items[next]) select(next);
};

/** @type {Record<string, () => unknown>} */
const KEYS = {
  " ": togglePlay,
  arrowright: () => (pause(), step()),
  arrowleft: () => (pause(), go(store.cursor - 1)),
  arrowup: walk(-1),
  arrowdown: walk(1),
  escape: () => select(null),
  "/": () => part("search").focus(),
  f: () => fitAll(),
  b: withSelected((item) => toggleBreakpoint(store.keys[item])),
  ".": withSelected(toggleFold),
  o: withSelected(toggleOpen),
};

/** @param {typeof KEYS} keys */
export const bindKeys = (keys) => Object.assign(KEYS, keys);

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (target instanceof HTMLElement && target.matches("input, select")) {
    if (key === "Escape") target.blur();
    return;
  }
  // That presses the button.
  if (key === " " && target instanceof HTMLButtonElement && target.matches(":focus-visible"))
    return;
  const isControl = event.ctrlKey || event.metaKey;
  const act =
    KEYS[
      [
        isControl && "ctrl",
        isControl && event.shiftKey && "shift",
        event.altKey && "alt",
        key.toLowerCase(),
      ]
        .filter(Boolean)
        .join(" ")
    ];
  if (!act) return;
  event.preventDefault();
  act();
});
