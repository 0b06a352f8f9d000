// How each box is to be painted.

/** @import { State } from "../types.js" */
import { store } from "../store.js";

/**
 * For each box. `isOld` means that it came to its state in an earlier tick, and `left` is a timer's
 * time, or a word on what else has happened to it.
 * @returns {{ state: State, isOld: boolean, left?: string, heat?: number, note?: string }[]}
 */
export const states = () =>
  store.program.items.map((_, index) => {
    const { state = "idle", isOld = false, badge } = store.marks.get(index) ?? {};
    return { state, isOld, left: badge ?? undefined, ...store.heat.get(index) };
  });
