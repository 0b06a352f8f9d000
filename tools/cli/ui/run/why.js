// Asks the server about the tick that is shown: the state of each box, and why the selected node ran
// or did not. With none selected, the reasons are for the whole tick.

/** @import { Line, Mark } from "../types.js" */
import { ask } from "../api.js";
import { make, part, prose } from "../dom.js";
import { emit, frame, on, select, store } from "../store.js";

let isAsking = false;
let isStale = false;

/** Ticks can come faster than answers, so only the latest is asked about. */
async function explain() {
  isStale = true;
  if (isAsking) return;
  for (isAsking = true; isStale;) {
    isStale = false;
    const [tick, { revision }] = [frame()?.tick, store];
    const answer = /** @type {{ marks: [number, Mark][], lines: Line[] } | null} */ (
      tick === undefined ? null : await ask("why", { tick, item: store.selected })
    );
    // The boxes that it speaks of are gone, and the new ones have been asked about.
    if (revision !== store.revision) continue;
    store.marks = new Map(answer?.marks);
    part("why").replaceChildren(...(answer?.lines ?? []).map(row));
    part("why").dataset.tick = String(tick ?? "");
    emit("marks");
  }
  isAsking = false;
}

/** @param {Line} line */
function row({ depth, node, guest, state, text }) {
  const hasBox = guest === null && state !== "earlier";
  const index = hasBox ? store.program.items.findLastIndex((item) => item.node === node) : -1;
  const element = make(
    "li",
    { className: index < 0 ? "inert" : "", onpointerdown: () => index >= 0 && select(index) },
    make("span", {}, ...prose(text)),
  );
  element.dataset.state = state;
  element.style.marginLeft = `${Math.min(depth, 12) * 9}px`;
  return element;
}

on(["version", "cursor", "selection"], explain);
