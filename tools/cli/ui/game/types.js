// What the server says about a game. Only the type checker reads this file.

/**
 * @typedef {{ name: string, key: string }} AgentName
 * @typedef {"waiting" | "gone" | "silent" | "not_a_game" | "other_version" | "taken_over" | "no_agents" | "chosen" | "missing" | "not_ticking" | "live" | "despawned" | "replaced"} GameState
 * @typedef {{ found: AgentName[], count: number, total: number }} Listing The first agents that match, how many do, and how many there are.
 */

/**
 * @typedef {object} Game
 * @property {GameState} state
 * @property {string | null} detail What a game of another version has said.
 * @property {AgentName | null} following
 * @property {boolean} isListed The game has an agent with that name and key.
 * @property {boolean} isConnected
 * @property {string | null} refusal
 */

export {};
