// What the server says about a game. Only the type checker reads this file.

/**
 * @typedef {{ agents: string[], following: number | null, isConnected: boolean, refusal: string | null }} Game
 */

export {};
