// Chooses among a game's agents. The server searches them, and sends only those that are shown.

/** @import { AgentName, Listing } from "./types.js" */
import { ask, command } from "../api.js";
import { make, part } from "../dom.js";
import { isComposing } from "../field.js";
import { on, store } from "../store.js";

/** So many agents are asked for at first, and so many more each time the list is scrolled to its end. */
const BATCH = 50;
/** The server sends no more than this. */
const MOST = 1000;
/** How often the open list is asked for again, in milliseconds. */
const REFRESH = 500;

const opener = make("button", { id: "agent", title: "Choose an agent", ariaHasPopup: "dialog" });
const query = make("input", {
  type: "search",
  role: "combobox",
  ariaLabel: "Find an agent",
  ariaExpanded: "true",
  placeholder: "Name or key",
  spellcheck: false,
});
const list = make("ul", { id: "agent-list", role: "listbox", ariaLabel: "Agents", tabIndex: -1 });
const summary = make("output");
const picker = make("dialog", { id: "picker", ariaLabel: "Agents" }, query, list, summary);
query.setAttribute("aria-controls", list.id);
opener.hidden = true;
part("agents").after(opener, picker);

/** @type {AgentName[]} */
let shown = [];
/** The label of the agent that Enter would choose. It stays that agent while the list changes. */
let marked = "";
let most = BATCH;
/** The latest search. It gives whether the list now shows its result. */
let search = Promise.resolve(false);
let timer = 0;

/** @param {AgentName} agent */
const labelOf = ({ name, key }) => `${name} ${key}`;
/** @param {number} count */
const figure = (count) => count.toLocaleString("en");
const markedIndex = () => shown.findIndex((agent) => labelOf(agent) === marked);

function refresh() {
  clearTimeout(timer);
  const own = ask("agents", { query: query.value, most }).then((listing) => {
    if (search !== own || !picker.open) return false;
    timer = window.setTimeout(refresh, REFRESH);
    if (listing) draw(/** @type {Listing} */ (listing));
    return Boolean(listing);
  });
  search = own;
}

/** @param {Listing} listing */
function draw({ found, count, total }) {
  // A row is kept while its agent is listed, so that a click never lands on another agent.
  const rows = new Map([...list.children].map((row) => [row.textContent, row]));
  const wanted = found.map((agent) => rows.get(labelOf(agent)) ?? makeRow(agent));
  const kept = new Set(wanted);
  rows.forEach((row) => kept.has(row) || row.remove());
  wanted.forEach((row, index) => {
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
  });
  shown = found;
  mark(marked ? markedIndex() : 0);

  const all = `${figure(total)} agent${total === 1 ? "" : "s"}`;
  const matching = count === total ? all : `${figure(count)} of ${all}`;
  summary.textContent =
    found.length < count ? `${matching}; the first ${figure(found.length)} are listed` : matching;
}

/** @param {AgentName} agent */
const makeRow = (agent) =>
  make("li", { role: "option", onclick: () => choose(agent) }, labelOf(agent));

/** @param {number} index */
function mark(index) {
  if (shown[index]) marked = labelOf(shown[index]);
  const followed = store.game?.following && labelOf(store.game.following);
  [...list.children].forEach((row, at) => {
    row.id = `agent-${at}`;
    row.ariaSelected = String(at === index);
    row.ariaCurrent = String(row.textContent === followed);
  });
  query.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
}

/** @param {AgentName} agent */
function choose(agent) {
  picker.close();
  command("follow", agent);
}

function searchAnew() {
  [marked, most, list.scrollTop] = ["", BATCH, 0];
  refresh();
}

opener.onclick = () => {
  picker.style.left = `${opener.getBoundingClientRect().left}px`;
  query.value = summary.textContent = "";
  shown = [];
  list.replaceChildren();
  picker.showModal();
  searchAnew();
};
// Only the backdrop and the dialog's edge are the dialog itself.
picker.addEventListener("click", ({ target }) => target === picker && picker.close());
query.oninput = searchAnew;
query.addEventListener("keydown", async (event) => {
  if (isComposing(event) || !["ArrowDown", "ArrowUp", "Enter", "Escape"].includes(event.key))
    return;
  event.preventDefault();
  if (event.key === "Escape") return picker.close();
  // The list may still be that of what was typed before.
  for (let awaited; awaited !== search;) await (awaited = search);
  if (!(await search)) return;
  if (event.key === "Enter") return shown[markedIndex()] && choose(shown[markedIndex()]);
  const next = markedIndex() + (event.key === "ArrowDown" ? 1 : -1);
  mark(Math.max(0, Math.min(shown.length - 1, next)));
  list.children[markedIndex()]?.scrollIntoView({ block: "nearest" });
});
list.onscroll = () => {
  const isAtEnd = list.scrollTop + 2 * list.clientHeight >= list.scrollHeight;
  if (!isAtEnd || shown.length < most || most >= MOST) return;
  most += BATCH;
  refresh();
};

on(["version", "host"], () => {
  const { game } = store;
  opener.hidden = !game?.following;
  opener.disabled = !game?.isConnected;
  opener.textContent = game?.following ? labelOf(game.following) : "";
  if (!game?.isConnected) picker.close();
});
