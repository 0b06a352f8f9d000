// What state each node is in at a tick.

/** @import { Delivery, Frame, Happening, Item, State } from "../types.js" */
import { HOMES, store } from "../store.js";

/** A node shows how it last ended for this many ticks. */
const AFTERGLOW = 20;

/** @param {Happening} happening @returns {State | undefined} */
function stateAfter({ change }) {
  if (change === "succeeded" || change === "failed") return change;
  if (change === "closed") return "failed";
  if (change === "open") return "idle";
  if (typeof change === "object" && change.halted) return "halted";
}

/** What an `on` shows of a raise that it did not take. @param {Delivery["fate"]} fate */
function badge(fate) {
  if (typeof fate === "object") return `kept ${fate.kept}`;
  return fate === "taken" ? undefined : fate.replace("_", " ");
}

/**
 * For each box. `isOld` means that it came to that in an earlier tick, and `left` is a timer's
 * time, or a word on what the node is waiting with.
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
  // Where in the tick each node last held back, and was last entered.
  const [holds, entries] = [new Map(), new Map()];
  frames[cursor]?.events.forEach(({ node, change }, order) => {
    if (change === "entered") entries.set(node, order);
    else if (typeof change === "object" && change.held_back) holds.set(node, order);
  });
  /** A hold is over once the node goes on to enter a child. @param {Item} item */
  const isHolding = ({ node, children }) =>
    holds.has(node) &&
    !children.some((child) => entries.get(program.items[child].node) > holds.get(node));
  const raises = new Map(frames[cursor]?.deliveries?.map(({ node, fate }) => [node, badge(fate)]));
  return program.items.map((item) => {
    const { node, isCooldown, isProtector, sort } = item;
    // The `else` of an `if` has the node of what it holds.
    const isOwn = sort !== "else";
    const raise = isOwn ? raises.get(node) : undefined;
    const left = timers.get(node) ?? raise;
    if (isOwn && running.has(node) && isHolding(item))
      return { state: "holding", isOld: false, left: left ?? "holds back" };
    if (isProtector && running.has(node) && !running.has(node + 1))
      return { state: "running", isOld: false, left: "result waits" };
    // A cooldown's body is the next node.
    if (isCooldown && left && !running.has(node + 1))
      return { state: "cooling", isOld: false, left };
    if (running.has(node))
      return { state: "running", isOld: false, left: isCooldown ? undefined : left };
    return { state: "idle", isOld: false, left: raise, ...ends.get(node) };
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
  for (const home of HOMES) {
    const variable = program[home].findIndex(
      ({ name }, slot) =>
        breakpoints.has(name) && before && before[home]?.[slot] !== now[home]?.[slot],
    );
    if (variable >= 0) return `\`${program[home][variable].name}\` became ${now[home]?.[variable]}`;
  }
  const entered = new Set(
    now.events.filter(({ change }) => change === "entered").map(({ node }) => node),
  );
  const item = program.items.find(
    ({ node }, box) => entered.has(node) && breakpoints.has(keys[box]),
  );
  return item && `\`${item.label}\` was entered`;
}
