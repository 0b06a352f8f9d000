// The program's text, with the selected node and the running lines marked.

import { make, part } from "../dom.js";
import { showFiles } from "./files.js";
import { frame, on, runningLeaf, select, store } from "../store.js";

const TOKEN =
  /(?<comment>\/\/.*|\/\*.*?(?:\*\/|$))|(?<string>"(?:\\.|[^"\\])*"?)|(?<keyword>\b(?:var|if|else|ref|import|const|enum|event|action|condition|query|slot|tree)\b(?! *[=(]\s)|\bdefault(?= +(?:const|tree|condition|query)\b)|\blasting(?= +var\b))|(?<number>\b(?:\d[\w.]*|true|false|none)\b)|(?<call>[\p{L}_][\p{L}\p{N}_]*(?=(?: [a-z]+)? ?[({]))/gu;

const pane = part("source");
let file = 0;
/** @type {string | undefined} */
let mainFile;
let followed = -1;
/** @type {HTMLElement[]} */
let lines = [];

/** @param {string} text */
function colored(text) {
  /** @type {(string | Node)[]} */
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    const className = Object.entries(match.groups ?? {}).find(([, group]) => group)?.[0];
    pieces.push(text.slice(end, match.index), make("span", { className }, match[0]));
    end = match.index + match[0].length;
  }
  return [...pieces, text.slice(end)];
}

/** @param {number} index */
function open(index) {
  const { files } = store.program;
  file = index < files.length ? index : 0;
  showFiles(
    files.map(({ path }) => path),
    file,
    open,
  );
  lines = (files[file]?.text.split("\n") ?? []).map((text, line) => {
    const element = make(
      "div",
      { className: "line", onclick: (event) => choose(line, event) },
      ...colored(text),
    );
    element.dataset.number = String(line + 1);
    return element;
  });
  const { scrollTop } = pane;
  pane.replaceChildren();
  lines.forEach((line) => pane.append(line));
  pane.scrollTop = scrollTop;
  markRunning();
  markSelected();
}

/**
 * The characters of a line from one column to another.
 * @param {HTMLElement} line @param {number} start @param {number} end
 */
function rangeOf(line, start, end) {
  const [range, walker] = [new Range(), document.createTreeWalker(line, NodeFilter.SHOW_TEXT)];
  for (let column = 0, node; (node = walker.nextNode()); column += node.textContent?.length ?? 0) {
    const length = node.textContent?.length ?? 0;
    if (start >= column && start <= column + length) range.setStart(node, start - column);
    if (end > column) range.setEnd(node, Math.min(length, end - column));
  }
  return range;
}

/** Selects the node that was clicked. Of its copies, it prefers one that is running. @param {number} line @param {MouseEvent} event */
function choose(line, { clientX }) {
  const running = new Set(frame()?.stack);
  const here = store.program.items.flatMap(({ place, node, sort }, index) => {
    if (place?.file !== file || place.line !== line || sort === "else") return [];
    const { left } = rangeOf(lines[line], place.start, place.end).getBoundingClientRect();
    return [
      {
        index,
        distance: left <= clientX ? clientX - left : 1e6 + left,
        isRunning: running.has(node),
      },
    ];
  });
  here.sort((a, b) => a.distance - b.distance || Number(b.isRunning) - Number(a.isRunning));
  if (here.length) select(here[0].index);
}

function markRunning() {
  pane.querySelectorAll(".running").forEach((line) => line.classList.remove("running"));
  const running = new Set(frame()?.stack);
  for (const { node, place } of store.program.items) {
    if (running.has(node) && place?.file === file) lines[place.line].classList.add("running");
  }
}

function markSelected() {
  const place = store.program.items[store.selected ?? -1]?.place;
  pane.querySelector(".selected")?.classList.remove("selected");
  CSS.highlights?.delete("node");
  if (place?.file !== file) return;
  lines[place.line].classList.add("selected");
  CSS.highlights?.set("node", new Highlight(rangeOf(lines[place.line], place.start, place.end)));
  scrollTo(place.line);
}

/** @param {number} line */
function scrollTo(line) {
  const { offsetTop } = lines[line];
  if (offsetTop < pane.scrollTop || offsetTop > pane.scrollTop + pane.clientHeight - 30) {
    pane.scrollTop = offsetTop - pane.clientHeight / 2;
  }
}

/** With nothing selected, the text goes along with the agent, and begins at the tree. */
function follow() {
  const leaf = Math.max(0, runningLeaf());
  const place = store.program.items[leaf]?.place;
  if (leaf !== followed && store.selected === null && place?.file === file) scrollTo(place.line);
  followed = place ? leaf : -1;
}

// The inspector takes its room from the text, and may push the selected line out of view.
new ResizeObserver(markSelected).observe(pane);
on(["version"], () => {
  const { files, items } = store.program;
  // Another program opens at its tree, which may be in a file that it imports.
  const isSame = files[0]?.path === mainFile;
  mainFile = files[0]?.path;
  open(isSame ? file : (items[0]?.place?.file ?? 0));
});
on(["cursor"], markRunning);
on(["version", "cursor"], follow);
on(["selection"], () => {
  const place = store.program.items[store.selected ?? -1]?.place;
  if (place && place.file !== file) open(place.file);
  else markSelected();
});
