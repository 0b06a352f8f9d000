// Talks to the server, one request at a time, and keeps the store up to date with it.

/** @import { News } from "./types.js" */
import { part, toast } from "./dom.js";
import { emit, setVersion, store } from "./store.js";

const MOST_FRAMES = 20000;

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
  const after = store.frames.at(-1)?.tick;
  const news = /** @type {News} */ (await post("news", { after }, store.revision));
  const host = JSON.stringify([store.sandbox, store.game]);
  ({ revision: store.revision, sandbox: store.sandbox, game: store.game } = news);
  if (news.game?.refusal) toast(news.game.refusal);

  if (news.version) {
    store.frames = news.frames;
    store.cursor = Math.max(0, news.frames.length - 1);
    setVersion(news.version);
    emit("version");
  } else {
    const spare = Math.max(0, store.frames.length + news.frames.length - MOST_FRAMES);
    store.frames = store.frames.concat(news.frames).slice(spare);
    store.cursor = Math.max(0, store.cursor - spare);
    if (news.frames.length) emit("frames");
  }
  if (host !== JSON.stringify([store.sandbox, store.game])) emit("host");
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
export async function toggleOpen(item) {
  const tick = store.frames[store.cursor]?.tick;
  const { isPlaying } = store;
  await command("open", { item });
  // The frames come anew with the boxes, and the page is to stay where it was among them.
  store.isPlaying = isPlaying;
  const cursor = store.frames.findIndex((frame) => frame.tick === tick);
  if (cursor >= 0) store.cursor = cursor;
  emit("cursor");
}

export async function poll() {
  const isUp = await inTurn(takeNews).then(
    () => true,
    () => false,
  );
  document.body.classList.toggle("offline", !isUp);
  if (!isUp) part("mode").textContent = "bt ui has stopped";
  setTimeout(poll, store.game && store.isPlaying ? 40 : 200);
}
