// The blackboard and the shared variables, with their changes marked; the events; and the running-node stack.

/** @import { Frame, Signal } from "../types.js" */
import { attempt, toggleBreakpoint } from "../api.js";
import { make, part, toast } from "../dom.js";
import { field, show } from "../field.js";
import { HOMES, frame, on, select, store } from "../store.js";
import { go } from "./timeline.js";

/** What the user has set or raised for the next tick. @type {Map<string, string>} */
const pending = new Map();
/** @type {(() => void)[]} */
let updates = [];

/** Gives the reason, if that is refused. @param {string} name @param {string} text @param {object} deed */
async function act(name, text, deed) {
  const { refusal } = await attempt("act", { deed });
  if (refusal) return refusal;
  pending.set(name, text);
  if (store.sandbox) go(Infinity);
  else if (!store.isPlaying) toast(`\`${name}\` was sent to the game; play to see it`, "note");
  update();
}

/** A button for an event, above a line for each of its fields. @param {Signal} event @param {boolean} disabled */
function raiser({ name, fields }, disabled) {
  const inputs = fields.map((each) => {
    const input = field(`${name}.${each.name}`, each.options, () => {});
    if (each.initial !== null) show(input, each.initial);
    return Object.assign(input, { disabled, title: each.type });
  });
  const raise = async () => {
    const data = inputs.map((input) => input.value);
    const refusal = await act(name, "", { what: "raise", name, data });
    if (refusal) toast(refusal);
  };
  const button = make("button", { disabled, title: "Raise it for the next tick" }, name);
  updates.push(() => (button.ariaPressed = String(pending.has(name))));
  if (fields.length === 0) return Object.assign(button, { onclick: raise });

  const rows = fields.map(({ name, type }, index) =>
    make(
      "div",
      { className: "row" },
      make("span", {}, name, make("small", {}, ` ${type}`)),
      inputs[index],
    ),
  );
  return make(
    "form",
    { className: "signal", onsubmit: (event) => (event.preventDefault(), raise()) },
    button,
    ...rows,
  );
}

/**
 * How a variable has changed in the tick that is shown, if it has.
 * @param {string} name
 * @param {(frame: Frame) => string | undefined} valueIn
 */
function changeOf(name, valueIn) {
  const [previous, now] = [store.frames[store.cursor - 1], frame()];
  if (!now) return "";
  const before = previous?.tick === now.tick - 1 ? valueIn(previous) : undefined;
  const value = valueIn(now);
  if (before !== undefined && value !== undefined && before !== value) return `was ${before}`;
  const passing = now.writes.find((write) => write.variable === name && write.value !== value);
  return passing ? `was ${passing.value} within the tick` : "";
}

/** A line for each variable of the agent, or of its group. @param {"variables" | "shared"} home @param {boolean} disabled */
function variableRows(home, disabled) {
  return store.program[home].map(({ name, type, options }, index) => {
    const input = field(name, options, (text) => act(name, text, { what: "set", name, text }), {
      isOfAnyTick: true,
    });
    const mark = make("button", {
      className: "mark",
      ariaLabel: `Break when ${name} changes`,
      title: "Break when this changes",
      onclick: () => toggleBreakpoint(name),
    });
    const was = make("small", { className: "was" });
    const row = make(
      "div",
      { className: "row variable" },
      mark,
      make("span", { title: `${name}: ${type}` }, name),
      input,
      was,
    );
    input.disabled = disabled;
    updates.push(() => {
      const next = store.cursor === store.frames.length - 1 ? pending.get(name) : undefined;
      const change = changeOf(name, (frame) => frame[home][index]);
      show(input, next ?? frame()?.[home][index] ?? "");
      was.textContent = next !== undefined ? "from the next tick" : change;
      row.classList.toggle("changed", change !== "" && next === undefined);
      row.classList.toggle("breaks", store.breakpoints.has(name));
    });
    return row;
  });
}

function build() {
  const { events } = store.program;
  // A game takes orders only for the agent that it ticks.
  const disabled = !store.sandbox && (!store.game || store.version.slots.length > 0);
  updates = [];
  pending.clear();

  const [rows, shared] = HOMES.map((home) => variableRows(home, disabled));
  part("shared").replaceChildren(
    ...(shared.length ? [make("h2", {}, "Shared with the group"), ...shared] : []),
  );
  part("variables").replaceChildren(
    ...(rows.length ? rows : [make("p", {}, "There are no variables.")]),
  );

  const [plain, withData] = [false, true].map((hasData) =>
    events.filter(({ fields }) => fields.length > 0 === hasData).map((it) => raiser(it, disabled)),
  );
  part("events").replaceChildren(
    ...(events.length
      ? [make("h2", {}, "Events"), make("div", { className: "chips" }, ...plain), ...withData]
      : []),
  );
  update();
}

let shownStack = "";

function update() {
  updates.forEach((each) => each());
  const stack = `${store.revision} ${frame()?.stack}`;
  if (stack === shownStack) return;
  shownStack = stack;

  const [running, { items }] = [new Set(frame()?.stack), store.program];
  const isRunning = (/** @type {number} */ index) =>
    running.has(items[index].node) && items[index].label.slice(0, 4) !== "var ";
  /** Only the branches of a fork are set in. @type {number[]} */
  const depths = [];
  const rows = items.flatMap(({ parent, label }, index) => {
    if (!isRunning(index)) return [];
    depths[index] =
      parent === null
        ? 0
        : depths[parent] + Number(items[parent].children.filter(isRunning).length > 1);
    const row = make("li", { title: label, onclick: () => select(index) }, label);
    row.style.marginLeft = `${depths[index] * 12}px`;
    return [row];
  });
  part("stack").replaceChildren(...(rows.length ? rows : [make("p", {}, "Nothing is running.")]));
}

on(["version"], build);
on(["frames"], () => pending.clear());
on(["cursor", "marks"], update);
on(["host"], () => {
  // What waited for the agent's next tick is dropped with the agent.
  if (!store.game || ["live", "not_ticking"].includes(store.game.state)) return;
  pending.clear();
  update();
});
