// Talks to the server, one request at a time, and keeps the store up to date with it.

/** @import { Frame, News } from "./types.js" */
import { part, toast } from "./dom.js";
import { emit, frame, indexOfTick, setVersion, store } from "./store.js";

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * @template T
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
function inTurn(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done;
}

/**
 * @param {string} verb
 * @param {object} fields
 * @param {number | null} revision
 * @returns {Promise<unknown>}
 */
async function post(verb, fields, revision) {
  const response = await fetch("api", {
    method: "POST",
    body: JSON.stringify({ verb, revision, ...fields }),
  });
  if (!response.ok) throw new Error(await response.text());
  const { result, error } = await response.json();
  if (error) throw new Error(error);
  return result;
}

/** Asks about what is shown now. It gives null if that is out of date. @param {string} verb @param {object} fields */
export const ask = (verb, fields) => post(verb, fields, store.revision).catch(() => null);

async function takeNews() {
  const [after, shown] = [store.frames.at(-1)?.tick, frame()?.tick];
  const news = /** @type {News} */ (await post("news", { after, shown }, store.revision));
  const host = JSON.stringify([store.sandbox, store.game]);
  ({ revision: store.revision, sandbox: store.sandbox, game: store.game } = news);
  if (news.game?.refusal) toast(news.game.refusal);
  const hasOtherBreakpoints = setBreakpoints(news);

  // The user may have gone to another tick while the news was on its way.
  const tick = frame()?.tick;
  if (news.version) {
    const before = store.version.timeline;
    store.frames = news.frames;
    setVersion(news.version);
    store.cursor = indexOfTick(before === news.version.timeline ? tick : Infinity);
    emit("version");
    if (before !== news.version.timeline) emit(before === undefined ? "opened" : "timeline");
  } else if (news.frames.length) {
    const isKept = (/** @type {Frame} */ { tick }) =>
      news.kept.some(([first, last]) => first <= tick && tick <= last);
    store.frames = store.frames.concat(news.frames).filter(isKept);
    store.cursor = indexOfTick(tick);
    emit("frames");
    if (frame()?.tick !== tick) emit("cursor");
  }
  if (hasOtherBreakpoints) emit("marks");
  if (host !== JSON.stringify([store.sandbox, store.game])) emit("host");
}

/** Says whether they have changed. @param {News} news */
function setBreakpoints({ breakpoints, hasBreakpoints }) {
  const before = [...store.breakpoints].join("\n");
  Object.assign(store, { breakpoints: new Set(breakpoints), hasBreakpoints });
  return before !== [...store.breakpoints].join("\n");
}

/**
 * Has the server do something, and then shows what came of it.
 * @param {string} verb
 * @param {object} [fields]
 * @returns {Promise<{ result?: unknown, refusal?: string }>}
 */
export function attempt(verb, fields = {}) {
  const { revision } = store;
  return inTurn(async () => {
    // These name no box, so they may follow one another before the page has caught up.
    const meant = verb === "undo" || verb === "redo" ? store.revision : revision;
    const outcome = await post(verb, fields, meant).then(
      (result) => ({ result }),
      (error) => ({ refusal: error.message }),
    );
    await takeNews().catch(() => {});
    return outcome;
  });
}

/**
 * The same, but it shows a refusal itself, and then gives `undefined`.
 * @param {string} verb
 * @param {object} [fields]
 */
export async function command(verb, fields) {
  const { result, refusal } = await attempt(verb, fields);
  if (refusal) toast(refusal);
  return result;
}

/** Shows or hides the inside of a call of the standard library. @param {number} item */
export const toggleOpen = (item) => command("open", { item });

/** @param {string} key The id of a box, or the name of a variable. */
export function toggleBreakpoint(key) {
  // Which way to go is decided in turn, so that two quick clicks undo each other.
  const fields = {
    key,
    get on() {
      return !store.breakpoints.has(key);
    },
  };
  return command("break", fields);
}

/** Waits until all that has been sent is done. */
export const settled = () => queue;

export async function poll() {
  const isUp = await inTurn(takeNews).then(
    () => true,
    () => false,
  );
  document.body.classList.toggle("offline", !isUp);
  if (!isUp) part("mode").textContent = "bt ui has stopped";
  setTimeout(poll, store.game && store.isPlaying ? 40 : 200);
}
