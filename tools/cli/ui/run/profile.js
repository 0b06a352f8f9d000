// The profile: what each node costs over all agents, as a table and as heat on the graph.

/** @import { Census, Cost, CostTable, Profile } from "../types.js" */
import { ask, attempt } from "../api.js";
import { counted, make, part, toast } from "../dom.js";
import { emit, on, select, store } from "../store.js";

const REFRESH_MS = 500;
/** A table has only its costliest rows. The graph has heat on all. */
const MOST_ROWS = 50;

/** @param {number} count */
const whole = (count) => count.toLocaleString("en");

/** An average number of agents. What is above 0 never shows as 0. @param {number} agents */
const amount = (agents) =>
  agents > 0 && agents < 0.01
    ? "<0.01"
    : agents.toLocaleString("en", { maximumFractionDigits: agents < 10 ? 2 : 0 });

/** @param {number} nanos */
const time = (nanos) => `${(nanos / 1e6).toFixed(nanos < 1e7 ? 2 : 0)} ms`;

/** @type {{ key: "calls" | "hostTime" | "entries" | "keepsAwake", name: string, help: string, write: (value: number) => string }[]} */
const COLUMNS = [
  {
    key: "calls",
    name: "Host calls",
    help: "The calls that are written in the node",
    write: whole,
  },
  { key: "hostTime", name: "Host time", help: "How long those calls took", write: time },
  { key: "entries", name: "Entries", help: "How often the node was entered", write: whole },
  {
    key: "keepsAwake",
    name: "Keeps awake",
    help: "How many agents it keeps from sleeping, in an average frame",
    write: amount,
  },
];

let sorting = COLUMNS[0];
/** @type {Profile} */
let profile = { isOn: false, tables: [] };
let drawn = "";

const [toggle, tables] = [make("button", { onclick: flip }), make("div")];
const hint = make("p", {}, "It counts for every agent that is ticked, and lets sleepers sleep.");
part("profile").append(make("div", { className: "profile-head" }, toggle, hint), tables);

async function flip() {
  const { result, refusal } = await attempt("profile", { switch: !profile.isOn });
  if (refusal) toast(refusal);
  else draw(/** @type {Profile} */ (result));
}

async function refresh() {
  const { revision } = store;
  const answer = part("profile").hidden ? profile : await ask("profile", {});
  if (answer && revision === store.revision) draw(/** @type {Profile} */ (answer));
}

/** @param {Profile} latest */
function draw(latest) {
  profile = latest;
  const state = JSON.stringify([profile, sorting.key, store.revision, part("profile").hidden]);
  if (state === drawn) return;
  drawn = state;
  toggle.textContent = profile.isOn ? "Stop profiling" : "Start profiling";
  const waiting = profile.isOn && !profile.tables.length;
  tables.replaceChildren(...profile.tables.map(section), waiting ? "No ticks yet." : "");

  const own = part("profile").hidden ? undefined : profile.tables.find((table) => table.isShown);
  const most = (own?.rows ?? []).reduce((most, row) => Math.max(most, row[sorting.key]), 0);
  store.heat = new Map(
    own?.rows.map((row) => {
      const note = COLUMNS.map(({ key, name, write }) => `${name}: ${write(row[key])}`).join("\n");
      return [row.item, { heat: most && row[sorting.key] / most, note }];
    }),
  );
  emit("marks");
}

/** @param {Census | null} census */
function sentence(census) {
  if (!census) return "It runs in slots.";
  const { frames, agents, asleep, keptAwake, woken } = census;
  return (
    `${counted(Math.round(agents), "agent")} in ${counted(frames, "frame")}. In an average frame, ` +
    `${amount(asleep)} asleep, ${amount(keptAwake)} kept awake, ` +
    `${amount(woken)} woken and soon asleep again.`
  );
}

/** @param {CostTable} table */
function section({ title, isShown, census, rows }) {
  const headings = COLUMNS.map((column) => {
    // The table may be drawn again between the press and the release of a click.
    const sort = () => ((sorting = column), draw(profile));
    const button = make("button", { title: column.help, onpointerdown: sort, onclick: sort });
    button.append(column.name);
    return make("th", { ariaSort: column === sorting ? "descending" : null }, button);
  });
  const costliest = rows.toSorted((a, b) => b[sorting.key] - a[sorting.key]).slice(0, MOST_ROWS);
  return make(
    "section",
    { ariaLabel: title },
    make("h3", {}, title),
    make("p", {}, sentence(census)),
    make(
      "table",
      {},
      make("thead", {}, make("tr", {}, ...headings)),
      ...costliest.map((cost) => row(cost, isShown)),
    ),
  );
}

/** @param {Cost} cost @param {boolean} isShown */
function row(cost, isShown) {
  const title = [cost.label, cost.place].filter(Boolean).join("\n");
  const cells = COLUMNS.map(({ key, write }) => make("td", {}, cost[key] ? write(cost[key]) : "–"));
  return make(
    "tbody",
    { className: isShown ? "" : "inert", onpointerdown: () => isShown && select(cost.item) },
    make("tr", {}, make("th", { colSpan: COLUMNS.length, scope: "rowgroup", title }, cost.label)),
    make("tr", {}, ...cells),
  );
}

setInterval(refresh, REFRESH_MS);
new MutationObserver(refresh).observe(part("profile"), { attributeFilter: ["hidden"] });
on(["version"], refresh);
on(["version", "host"], () => (part("profile-tab").hidden = !store.sandbox && !store.game));
