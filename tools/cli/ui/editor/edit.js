// Sends edits to the server, in the order in which the user made them.
//
// An edit names its nodes by id, and carries the stamp of the version on which the user began it.
// The server refuses it if someone else has changed those nodes since.

/** @import { Saved } from "./types.js" */
import { attempt } from "../api.js";
import { part, toast } from "../dom.js";
import { select, store } from "../store.js";
import { confirm } from "./confirm.js";

const page = crypto.randomUUID();

/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let waiting = 0;

/** While edits wait: for a box that was selected, the new box that an earlier edit selected instead. @type {Map<string, string>} */
const successors = new Map();

export const stamp = () => store.version.editing?.stamp ?? "";

export const selectedId = () => (store.selected === null ? undefined : store.keys[store.selected]);

/** Whether a field in an element holds text of the user's that is not saved. @param {Element} element */
export const holdsTypedText = (element) =>
  element.querySelector("input.typed, input[aria-invalid]") !== null;

/**
 * Runs some work once the edits before it are answered and shown.
 * @template T
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export function inOrder(work) {
  waiting++;
  const done = queue.then(work).finally(() => --waiting === 0 && successors.clear());
  queue = done.catch(() => {});
  return done;
}

/**
 * Has the server change files, and first asks the user if that would affect other programs.
 * @param {"edit" | "undo" | "redo"} verb
 * @param {object} [fields]
 * @returns {Promise<Saved & { refusal?: string }>}
 */
export async function save(verb, fields = {}) {
  for (let confirmed = /** @type {string[]} */ ([]); ;) {
    const { result, refusal } = await attempt(verb, { ...fields, page, confirmed });
    if (refusal) return { refusal };
    const saved = /** @type {Saved} */ (result);
    if (saved.note) toast(saved.note);
    if (!saved.confirm) return saved;
    if (!(await confirm(saved.confirm))) return { refusal: "this edit was not saved" };
    confirmed = saved.confirm;
  }
}

/**
 * Edits the program, and selects the box that is new or has moved. Gives the reason, if it is refused.
 * @param {(selected: string | undefined) => object | undefined | Promise<object | undefined>} make
 *   Makes the edit when its turn comes, for the box that would be selected had the user waited.
 * @param {string} [since]
 */
export function tryEdit(make, since = stamp()) {
  let id = selectedId();
  return inOrder(async () => {
    id = successors.get(id ?? "") ?? id;
    const edit = await make(id);
    if (!edit) return;
    const { refusal, select: placed } = await save("edit", { edit, since });
    const hasMovedOn = ![id, undefined].includes(selectedId()) || holdsTypedText(part("inspector"));
    if (placed && store.keys.includes(placed) && !hasMovedOn) {
      successors.forEach((next, first) => next === id && successors.set(first, placed));
      successors.set(id ?? "", placed);
      select(store.keys.indexOf(placed));
    }
    return refusal;
  });
}

/** The same, but it shows a refusal itself. @type {(...given: Parameters<typeof tryEdit>) => Promise<void>} */
export async function edit(make, since) {
  const refusal = await tryEdit(make, since);
  if (refusal) toast(refusal);
}

/** @param {"undo" | "redo"} verb */
export async function retrace(verb) {
  const { refusal } = await inOrder(() => save(verb));
  if (refusal) toast(refusal);
}
