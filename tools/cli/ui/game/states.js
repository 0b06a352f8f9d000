// Says how things stand with a game: in a word at the top, and over the graph unless all is well.

/** @import { Game, GameState } from "./types.js" */
import { command } from "../api.js";
import { make, part } from "../dom.js";
import { on, store } from "../store.js";

const KEPT = "Its last ticks are shown.";

/** @type {Record<GameState, string>} */
const LABELS = {
  waiting: "waiting for a game",
  gone: "the game has gone",
  silent: "no answer",
  not_a_game: "not a game",
  other_version: "another version",
  taken_over: "another viewer took over",
  no_agents: "waiting for the game to tick",
  chosen: "waiting for a tick",
  missing: "waiting for the agent",
  not_ticking: "not ticking",
  live: "live",
  despawned: "despawned",
  replaced: "replaced",
};

/** @param {Game} game @returns {string} */
function explain({ state, detail, following }) {
  const address = store.version.title;
  const agent = following ? `“${following.name} ${following.key}”` : "an agent";
  /** @type {Record<GameState, string>} */
  const sentences = {
    waiting: `No game answers at ${address} yet. The page attaches as soon as one does.`,
    gone: `The game has gone. When it is back, the page follows ${agent} again.`,
    silent: `Something listens at ${address}, but does not answer. It may be a game that is stopped, or another program.`,
    not_a_game: `What answers at ${address} is not a game with a bt debugger. Check the port.`,
    other_version: `The game needs another version of bt: ${detail}.`,
    taken_over: "Another bt ui has this game. The page attaches again when that one leaves.",
    no_agents: "The game is attached, but has not ticked an agent through its debugger yet.",
    chosen: "",
    missing: `The game has not ticked ${agent}. Wait for it, or choose another agent.`,
    not_ticking: store.program.items.length
      ? `The game is not ticking ${agent}. ${KEPT}`
      : `The game has not ticked ${agent} since you chose it.`,
    live: "",
    despawned: `${agent} was despawned. ${KEPT}`,
    replaced: `Another agent now has the name and key ${agent}. The last ticks of the first are shown.`,
  };
  return sentences[state];
}

const sentence = make("span");
const takeBack = make("button", { onclick: () => command("take_over") }, "Take it back");
const followNext = make(
  "button",
  { onclick: () => command("follow", store.game?.following ?? {}) },
  "Follow the new agent",
);
const notice = make("div", { id: "notice", role: "status", hidden: true });
notice.append(sentence, takeBack, followNext);
// A press on the graph would begin to pan it, and take the click from a button.
notice.addEventListener("pointerdown", (event) => event.stopPropagation());
part("graph").append(notice);

on(["version", "host", "playing"], () => {
  const { game, isPlaying } = store;
  if (!game) return;
  const isPaused = game.state === "live" && !isPlaying;
  part("mode").textContent = isPaused ? "paused; the game goes on" : LABELS[game.state];
  part("mode").dataset.game = isPaused ? "paused" : game.state;
});

on(["version", "host"], () => {
  const { game } = store;
  if (!game) return;
  sentence.textContent = explain(game);
  notice.hidden = !sentence.textContent;
  takeBack.hidden = game.state !== "taken_over";
  followNext.hidden = !(game.isListed && ["despawned", "replaced"].includes(game.state));
});
