// Playing, stepping and scrubbing.

import { ask, command, settled } from "../api.js";
import { control, part, toast } from "../dom.js";
import { emit, frame, indexOfTick, on, store } from "../store.js";

const [scrub, marks] = [control("scrub"), /** @type {HTMLCanvasElement} */ (part("marks"))];
/** Counts the times that playing has begun, so that an earlier loop knows to stop. */
let run = 0;

const isAtEnd = () => store.cursor >= store.frames.length - 1;

/** @param {number} cursor */
export function go(cursor) {
  store.cursor = Math.max(0, Math.min(store.frames.length - 1, cursor));
  emit("cursor");
}

export function pause() {
  store.isPlaying = false;
  describe();
}

/**
 * Goes on to a later tick. While playing it stops short at a breakpoint.
 * @param {number | undefined} after The last tick that is not to be checked.
 * @param {number} until
 */
async function advance(after, until) {
  const { timeline } = store.version;
  const wasPlaying = store.isPlaying;
  const stop = /** @type {{ tick: number, reason: string } | null} */ (
    wasPlaying && store.hasBreakpoints ? await ask("stop", { after, until }) : null
  );
  // The user may have paused or scrubbed meanwhile.
  if (timeline !== store.version.timeline || wasPlaying !== store.isPlaying) return;
  if (stop) {
    toast(`paused: ${stop.reason}`, "note");
    pause();
  }
  go(indexOfTick(stop?.tick ?? until));
}

export async function step() {
  if (isAtEnd() && store.sandbox && (await command("tick")) === undefined) pause();
  const next = store.frames[store.cursor + 1];
  if (next) await advance(frame()?.tick, next.tick);
}

/** The last tick of a game that has been checked for breakpoints. @type {number | undefined} */
let checked;
let isFollowing = false;

/** Keeps up with the ticks of a game, for as long as the page is playing. */
async function follow() {
  if (isFollowing) return;
  for (isFollowing = true; store.game && store.isPlaying;) {
    const [after, until] = [checked, store.frames.at(-1)?.tick];
    if (until === undefined || until === after) break;
    checked = until;
    await advance(after, until);
  }
  isFollowing = false;
}

/** Goes to the game's latest tick, without stopping on the way. */
function catchUp() {
  checked = store.frames.at(-1)?.tick;
  go(Infinity);
}

export async function togglePlay() {
  if (store.isPlaying) return pause();
  store.isPlaying = true;
  describe();
  // A breakpoint that has just been set must be known first.
  await settled();
  // A game is followed as its frames come.
  if (store.game?.isConnected) return catchUp();
  if (isAtEnd() && !store.sandbox) go(0);
  for (const own = ++run; store.isPlaying && own === run;) {
    const [start, before] = [performance.now(), frame()?.clock ?? 0];
    await step();
    if (isAtEnd() && !store.sandbox) pause();
    // In real time, unless that is too fast to see or too slow to wait for.
    const length = Math.max(16, Math.min(500, ((frame()?.clock ?? 0) - before) / 1e6));
    await new Promise((resolve) => setTimeout(resolve, start + length - performance.now()));
  }
}

function describe() {
  const now = frame();
  part("play").ariaLabel = store.isPlaying ? "Pause" : "Play";
  emit("playing");
  Object.assign(scrub, {
    max: String(Math.max(0, store.frames.length - 1)),
    value: String(store.cursor),
  });
  const time = now && `${Number((now.clock / 1e9).toFixed(3))}s`;
  part("now").textContent = now
    ? [`tick ${now.tick}`, time, now.status].filter(Boolean).join(" · ")
    : "no ticks yet";
}

/** A mark for each tick in which something was halted, and a lower one if something was entered. */
function drawMarks() {
  const pen = /** @type {CanvasRenderingContext2D} */ (marks.getContext("2d"));
  [marks.width, marks.height] = [marks.clientWidth, marks.clientHeight];
  // A canvas cannot read the `light-dark()` of a custom property, but an element resolves it.
  const [halted, entered] = ["--halted", "--faint"].map((name) => {
    marks.style.color = `var(${name})`;
    return getComputedStyle(marks).color;
  });
  store.frames.forEach(({ hasHalt, hasEntry }, index) => {
    if (!hasHalt && !hasEntry) return;
    const x = Math.round((index / Math.max(1, store.frames.length - 1)) * (marks.width - 2));
    pen.fillStyle = hasHalt ? halted : entered;
    pen.fillRect(x, hasHalt ? 0 : 5, 2, marks.height);
  });
}

part("play").onclick = togglePlay;
part("step").onclick = () => (pause(), step());
part("back").onclick = () => (pause(), go(store.cursor - 1));
part("restart").onclick = () => command("restart");
part("halt").onclick = async () => {
  pause();
  await command("act", { deed: { what: "halt" } });
  toast("halted; the next tick starts the tree again", "note");
};
scrub.oninput = () => {
  const cursor = scrub.valueAsNumber;
  pause();
  go(cursor);
};
part("save").onsubmit = async (event) => {
  event.preventDefault();
  const path = await command("save_scenario", { name: control("save-name").value });
  if (!path) return;
  if (!store.sandbox?.isEdited) return toast(`saved \`${path}\``, "note");
  toast(
    `saved \`${path}\`, but the program has changed since some of these ticks, so it expects what they would do now`,
  );
};

on(["opened", "timeline"], () => {
  if (store.game) store.isPlaying = true;
  describe();
});
// A page that is opened again does not stop at what happened before.
on(["opened"], catchUp);
on(["timeline"], () => ((checked = undefined), follow()));
on(["frames"], follow);
on(["version", "frames"], drawMarks);
on(["version", "frames", "cursor"], describe);
on(["version", "host"], () => {
  part("restart").hidden = part("halt").hidden = part("save").hidden = !store.sandbox;
  if (store.game?.isConnected === false) pause();
});
