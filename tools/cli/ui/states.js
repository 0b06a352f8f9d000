// What state each node is in at a tick.

/** @import { Frame, Happening, State } from "./types.js" */
import { store } from "./store.js";

/** A node shows how it last ended for this many ticks. */
const AFTERGLOW = 20;

/** @param {Happening} happening @returns {State | undefined} */
function stateAfter({ change }) {
  if (change === "succeeded" || change === "failed") return change;
  if (change === "closed") return "failed";
  if (change === "open") return "idle";
  if (typeof change === "object" && change.halted) return "halted";
}

/**
 * For each box. `isOld` means that it came to that in an earlier tick, and `left` is a timer's time.
 * @returns {{ state: State, isOld: boolean, left: string | undefined }[]}
 */
export function states() {
  const { frames, cursor, program } = store;
  /** @type {Map<number, { state: State, isOld: boolean }>} */
  const ends = new Map();
  for (const past of frames.slice(Math.max(0, cursor - AFTERGLOW), cursor + 1)) {
    for (const happening of past.events) {
      const state = stateAfter(happening);
      if (state) ends.set(happening.node, { state, isOld: past !== frames[cursor] });
    }
  }
  const [running, timers] = [new Set(frames[cursor]?.stack), new Map(frames[cursor]?.timers)];
  return program.items.map(({ node, isCooldown }) => {
    const left = timers.get(node);
    // A cooldown's body is the next node.
    if (isCooldown && left && !running.has(node + 1))
      return { state: "cooling", isOld: false, left };
    if (running.has(node))
      return { state: "running", isOld: false, left: isCooldown ? undefined : left };
    return { state: "idle", isOld: false, left: undefined, ...ends.get(node) };
  });
}

/** What a breakpoint has to say about a frame, if any does. @param {number} index */
export function breakAt(index) {
  const { frames, program, breakpoints, keys } = store;
  if (breakpoints.size === 0) return;
  const [before, now] = /** @type {[Frame | undefined, Frame]} */ ([
    frames[index - 1],
    frames[index],
  ]);
  const variable = program.variables.findIndex(
    ({ name }, slot) =>
      breakpoints.has(name) && before && before.variables[slot] !== now.variables[slot],
  );
  if (variable >= 0)
    return `\`${program.variables[variable].name}\` became ${now.variables[variable]}`;
  const entered = new Set(
    now.events.filter(({ change }) => change === "entered").map(({ node }) => node),
  );
  const item = program.items.find(
    ({ node }, box) => entered.has(node) && breakpoints.has(keys[box]),
  );
  return item && `\`${item.label}\` was entered`;
}
