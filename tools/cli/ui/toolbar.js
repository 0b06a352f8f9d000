// All that is around the graph: the title, search, undo, tabs and diagnostics.

import { control, counted, make, part } from "./dom.js";
import { isComposing } from "./field.js";
import { matcher } from "./search.js";
import { emit, on, select, store } from "./store.js";
import "./view/panes.js";

const search = control("search");

function findMatches() {
  const words = search.value.trim();
  const isMatch = matcher(words);
  const found = store.program.items.flatMap(({ label }, index) =>
    words && isMatch(label) ? [index] : [],
  );
  store.matches = new Set(found);
  part("matches").textContent = words ? `${found.length} found` : "";
  emit("marks");
  return found;
}

search.oninput = () => findMatches().slice(0, 1).forEach(select);
/** @param {KeyboardEvent} event */
search.onkeydown = (event) => {
  const [found, at] = [[...store.matches], store.selected ?? -1];
  if (event.key !== "Enter" || isComposing(event) || !found.length) return;
  select(
    event.shiftKey
      ? (found.findLast((index) => index < at) ?? found[found.length - 1])
      : (found.find((index) => index > at) ?? found[0]),
  );
};

const tabList = /** @type {HTMLElement} */ (document.querySelector("#left > nav"));
const tabs = () => [...tabList.querySelectorAll("button")];

/** @param {Element} chosen */
function showTab(chosen) {
  for (const tab of tabs()) {
    tab.ariaSelected = String(tab === chosen);
    part(tab.getAttribute("aria-controls") ?? "").hidden = tab !== chosen;
  }
}

tabList.addEventListener("click", ({ target }) => {
  const tab = target instanceof Element && target.closest("[role=tab]");
  if (tab) showTab(tab);
});
// A tab that is hidden takes its panel with it.
new MutationObserver(() => {
  if (tabs().some((tab) => tab.hidden && tab.ariaSelected === "true")) showTab(tabs()[0]);
}).observe(tabList, { subtree: true, attributeFilter: ["hidden"] });

on(["version"], () => {
  const { title, editing, diagnostics, program } = store.version;
  document.title = `${title} – bt`;
  part("title").textContent = title;
  part("add-tab").hidden = part("undo").hidden = part("redo").hidden = !editing;
  [control("undo").disabled, control("redo").disabled] = [!editing?.canUndo, !editing?.canRedo];

  const [errors, warnings] = [true, false].map((isError) =>
    diagnostics
      .filter((found) => found.isError === isError)
      .map(({ text }) => make("pre", {}, text)),
  );
  const { misfit } = store.sandbox ?? {};
  if (misfit) warnings.unshift(make("pre", {}, `The scenario is not played.\n${misfit}`));
  const heading = program
    ? "The text has errors. This is the last version that had none."
    : "The text has errors.";
  part("errors").replaceChildren(make("b", {}, heading), ...errors);
  [part("errors").hidden, part("warnings").hidden] = [!errors.length, !warnings.length];
  part("warnings").firstElementChild?.replaceChildren(counted(warnings.length, "warning"));
  part("warnings").lastElementChild?.replaceChildren(...warnings);
  findMatches();
});
