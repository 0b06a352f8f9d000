// What the agent has logged, up to the tick that is shown.

import { make, part } from "../dom.js";
import { indexOfTick, on, store } from "../store.js";
import { go, pause } from "./timeline.js";

const MOST_LINES = 100;

let shown = "";

function update() {
  /** Newest first. @type {[number, string][]} */
  const lines = [];
  for (let index = store.cursor; index >= 0 && lines.length < MOST_LINES; index--) {
    const { tick = 0, logs = [] } = store.frames[index] ?? {};
    for (const text of logs.slice(lines.length - MOST_LINES).reverse()) lines.push([tick, text]);
  }
  if (shown === JSON.stringify(lines)) return;
  shown = JSON.stringify(lines);

  const rows = lines.map(([tick, text]) =>
    make(
      "li",
      { title: "Go to this tick", onpointerdown: () => (pause(), go(indexOfTick(tick))) },
      make("small", {}, String(tick)),
      make("span", {}, text),
    ),
  );
  const list = make("ol", { ariaLabel: "Logs, newest first" }, ...rows);
  part("logs").replaceChildren(...(rows.length ? [make("h2", {}, "Logs"), list] : []));
}

on(["version", "cursor"], update);
