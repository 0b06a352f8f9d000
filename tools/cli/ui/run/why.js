// Why the selected node ran or did not, or with none selected, the whole tick.

/** @import { Line } from "../types.js" */
import { ask } from "../api.js";
import { make, part, prose } from "../dom.js";
import { frame, on, select, store } from "../store.js";

let isAsking = false;
let isStale = false;

/** Ticks can come faster than answers, so only the latest is asked about. */
async function explain() {
  isStale = true;
  if (isAsking) return;
  for (isAsking = true; isStale;) {
    isStale = false;
    const tick = frame()?.tick;
    const lines = /** @type {Line[] | null} */ (
      tick === undefined ? [] : await ask("why", { tick, item: store.selected })
    );
    part("why").replaceChildren(...(lines ?? []).map(row));
  }
  isAsking = false;
}

/** @param {Line} line */
function row({ depth, node, state, text }) {
  const index = store.program.items.findLastIndex((item) => item.node === node);
  const element = make(
    "li",
    { onpointerdown: () => index >= 0 && select(index) },
    make("span", {}, ...prose(text)),
  );
  element.dataset.state = state;
  element.style.marginLeft = `${Math.min(depth, 12) * 9}px`;
  return element;
}

on(["version", "cursor", "selection"], explain);
