// The slots of the agent that is shown, the way into and out of their agents, and attaching by hand.

import { ask, attempt, command } from "../api.js";
import { make, part } from "../dom.js";
import { field, show } from "../field.js";
import { frame, on, store } from "../store.js";
import { go } from "./timeline.js";

const [CHOOSE, DETACH] = ["Attach…", "Detach"];

/** What the user has put in each slot for the next tick. It is empty for a slot that was emptied. @type {Map<string, string>} */
const pending = new Map();
/** @type {(() => void)[]} */
let updates = [];

const update = () => updates.forEach((each) => each());

/** @param {string} slot */
const enter = (slot) => command("enter", { slot, tick: frame()?.tick ?? 0 });

/** @param {string} slot @param {string[]} files */
function chooser(slot, files) {
  const list = field(`Attach to ${slot}`, [CHOOSE, DETACH, ...files], async (choice) => {
    if (choice === CHOOSE) return;
    const file = choice === DETACH ? "" : choice;
    const { refusal } = await attempt("act", { deed: { what: "attach", slot, file } });
    if (refusal) return refusal;
    pending.set(slot, file);
    show(list, CHOOSE);
    go(Infinity);
  });
  return list;
}

/** @param {string} slot @param {string[] | null} files It is null where the page cannot attach. */
function row(slot, files) {
  const guest = make("button", { title: "Show the attached agent", onclick: () => enter(slot) });
  const note = make("small", { className: "was" });
  updates.push(() => {
    const title = frame()?.guests.find(([name]) => name === slot)?.[1];
    const next = store.cursor === store.frames.length - 1 ? pending.get(slot) : undefined;
    Object.assign(guest, { textContent: title ? `${title} »` : "empty", disabled: !title });
    note.textContent = next === undefined ? "" : `${next || "empty"} from the next tick`;
  });
  const name = make("span", { title: slot }, slot);
  return make(
    "div",
    { className: "row slot" },
    name,
    files ? chooser(slot, files) : "",
    guest,
    note,
  );
}

async function build() {
  const { revision, program, version } = store;
  const crumbs = [version.title, ...version.slots].map((name, depth) => {
    const isHere = depth === version.slots.length;
    return make("button", { disabled: isHere, onclick: () => command("leave", { depth }) }, name);
  });
  part("trail").replaceChildren(...(version.slots.length ? crumbs : []));

  const slots = program.leaves.filter(({ role }) => role === "slot").map(({ name }) => name);
  const files = /** @type {string[] | null} */ (
    slots.length && store.sandbox ? await ask("attachable", {}) : null
  );
  if (revision !== store.revision) return;
  updates = [];
  pending.clear();
  const rows = slots.map((slot) => row(slot, files));
  part("slots").replaceChildren(...(rows.length ? [make("h2", {}, "Slots"), ...rows] : []));
  update();
}

document.addEventListener("enter-slot", (event) => {
  if (event instanceof CustomEvent) enter(event.detail);
});
on(["version"], build);
on(["frames"], () => pending.clear());
on(["cursor"], update);
