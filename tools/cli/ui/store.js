// The page's state, and who hears of its changes.

/** @import { Game } from "./game/types.js" */
/** @import { Frame, Mark, Program, Sandbox, Version } from "./types.js" */

/** @type {Program} */
const NO_PROGRAM = {
  items: [],
  files: [],
  variables: [],
  shared: [],
  events: [],
  enums: [],
  leaves: [],
};

export const store = {
  revision: /** @type {number | null} */ (null),
  version: /** @type {Version} */ ({
    title: "",
    program: null,
    diagnostics: [],
    editing: null,
    slots: [],
  }),
  program: NO_PROGRAM,
  /** For each box, a name that outlives an edit elsewhere. */
  keys: /** @type {string[]} */ ([]),
  sandbox: /** @type {Sandbox | undefined} */ (undefined),
  game: /** @type {Game | undefined} */ (undefined),
  frames: /** @type {Frame[]} */ ([]),
  /** Which frame is shown. */
  cursor: 0,
  isPlaying: false,
  selected: /** @type {number | null} */ (null),
  matches: /** @type {Set<number>} */ (new Set()),
  /** By key. */
  folded: /** @type {Set<string>} */ (new Set()),
  /** Those of the program that is shown: the keys of boxes, and the names of variables. A key begins with `/`. */
  breakpoints: /** @type {Set<string>} */ (new Set()),
  /** Whether any program has any. */
  hasBreakpoints: false,
  /** By box, for those that are not idle. */
  marks: /** @type {Map<number, Mark>} */ (new Map()),
  /** By box, while the profile is shown. */
  heat: /** @type {Map<number, { heat: number, note: string }>} */ (new Map()),
};

/**
 * `opened` is the page's first timeline, and `timeline` is any other that begins. Each follows a `version`.
 * @typedef {"version" | "opened" | "timeline" | "host" | "frames" | "cursor" | "selection" | "folds" | "marks" | "playing"} Topic
 */

const bus = new EventTarget();

/** @param {Topic[]} topics @param {() => void} listener */
export function on(topics, listener) {
  topics.forEach((topic) => bus.addEventListener(topic, listener));
}

/** @param {Topic} topic */
export function emit(topic) {
  bus.dispatchEvent(new Event(topic));
}

/** @returns {Frame | undefined} */
export const frame = () => store.frames[store.cursor];

/** The frame of a tick, or else the first after it, or else the last. @param {number} [tick] */
export function indexOfTick(tick = 0) {
  const index = store.frames.findIndex((frame) => frame.tick >= tick);
  return index < 0 ? Math.max(0, store.frames.length - 1) : index;
}

/** The keys under which a program lists its variables, and a frame their values. */
export const HOMES = /** @type {const} */ (["variables", "shared"]);

/** The last box that is running, or -1. */
export function runningLeaf() {
  // A node inside a closed call of the standard library has no box.
  const running = new Set(frame()?.stack);
  return store.program.items.findLastIndex(({ node }) => running.has(node));
}

export const isEditable = () =>
  Boolean(store.version.editing) && !store.version.diagnostics.some((found) => found.isError);

/** @param {Version} version */
export function setVersion(version) {
  const { selected, keys: old } = store;
  store.version = version;
  store.program = version.program ?? NO_PROGRAM;
  store.keys = store.program.items.map(({ id }) => id);
  store.marks = new Map();
  store.heat = new Map();
  const index = selected === null ? -1 : store.keys.indexOf(old[selected]);
  store.selected = index < 0 ? null : index;
}

/** Unfolds whatever hides the box. @param {number | null} index */
export function select(index) {
  store.selected = index;
  const { items } = store.program;
  let wasHidden = false;
  for (
    let above = index === null ? null : items[index].parent;
    above !== null;
    above = items[above].parent
  ) {
    wasHidden = store.folded.delete(store.keys[above]) || wasHidden;
  }
  if (wasHidden) emit("folds");
  emit("selection");
}
