// What the server sends. Only the type checker reads this file.

/** @import { Editing } from "./editor/types.js" */
/** @import { Game } from "./game/types.js" */

/**
 * @typedef {object} Item A box of the graph.
 * @property {string} id A name that outlives edits.
 * @property {number} node
 * @property {string} label
 * @property {"tree" | "composite" | "gate" | "decorator" | "else" | "action" | "condition" | "leaf"} sort
 * @property {number | null} parent
 * @property {number[]} children
 * @property {{ file: number, line: number, start: number, end: number } | null} place
 * @property {boolean} isCooldown
 * @property {boolean} isProtector It is an `uninterruptible`.
 * @property {boolean} isLibrary It is written in the standard library, and cannot be edited.
 * @property {boolean | null} isOpen For a call of the standard library, whether its inside is shown.
 * @property {boolean} isFixed It cannot be moved, wrapped, or have a node put beside it.
 */

/**
 * @typedef {{ name: string, type: string, options: string[] | null }} Holder
 * @typedef {{ name: string, fields: (Holder & { initial: string | null })[] }} Signal An event.
 * @typedef {{ name: string, role: string, result: Holder | null, writes: Holder[] }} Leaf
 * @typedef {{ items: Item[], files: { path: string, text: string }[], variables: Holder[], shared: Holder[], events: Signal[], enums: string[], leaves: Leaf[] }} Program
 * @typedef {{ title: string, program: Program | null, diagnostics: { isError: boolean, text: string }[], editing: Editing | null }} Version
 * @typedef {{ node: number, change: string | { halted?: object, held_back?: object, scored?: string } }} Happening
 * @typedef {{ tick: number, clock: number, status: string, events: Happening[], stack: number[], variables: string[], shared?: string[], timers: [number, string][], deliveries?: Delivery[] }} Frame
 * @typedef {{ node: number, fate: string | { kept: string } }} Delivery
 * @typedef {{ answers: { answer: string, writes: string[] }[], ticksInScript: number, dt: number, agents: string[], following: number }} Sandbox
 * @typedef {{ revision: number, frames: Frame[], version?: Version, sandbox?: Sandbox, game?: Game }} News
 * @typedef {"running" | "holding" | "succeeded" | "failed" | "halted" | "cooling" | "idle"} State
 * @typedef {{ depth: number, node: number, state: State, text: string }} Line
 */

export {};
