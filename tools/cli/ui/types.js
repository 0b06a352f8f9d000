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
 * @property {string | null} slot The slot that it calls.
 * @property {boolean} isLibrary It is written in the standard library, and cannot be edited.
 * @property {boolean | null} isOpen For a call of the standard library, whether its inside is shown.
 * @property {boolean} isFixed It cannot be moved, wrapped, or have a node put beside it.
 */

/**
 * @typedef {{ name: string, type: string, options: string[] | null }} Holder
 * @typedef {{ name: string, fields: (Holder & { initial: string | null })[] }} Signal An event.
 * @typedef {{ name: string, role: string, result: Holder | null, writes: Holder[] }} Leaf
 * @typedef {{ items: Item[], files: { path: string, text: string }[], variables: Holder[], shared: Holder[], events: Signal[], enums: string[], leaves: Leaf[] }} Program
 * @typedef {{ title: string, program: Program | null, diagnostics: { isError: boolean, text: string }[], editing: Editing | null, timeline?: number | null, slots: string[] }} Version `slots` lead to the agent that is shown.
 * @typedef {{ variable: string, value: string, by: number | null }} Write
 * @typedef {{ tick: number, clock: number, status: string, stack: number[], variables: string[], shared: string[], writes: Write[], logs: string[], guests: [string, string][], hasHalt: boolean, hasEntry: boolean }} Frame
 * @typedef {{ answers: { answer: string, writes: string[] }[], ticksInScript: number, dt: number, agents: string[], following: number, isEdited: boolean, misfit: string | null }} Sandbox
 * @typedef {{ revision: number, frames: Frame[], kept: [number, number][], breakpoints: string[] | null, hasBreakpoints: boolean, version?: Version, sandbox?: Sandbox, game?: Game }} News
 * @typedef {"running" | "holding" | "succeeded" | "failed" | "halted" | "cooling" | "idle" | "unknown" | "earlier"} State
 * @typedef {{ depth: number, node: number, guest: number | null, state: State, text: string }} Line
 * @typedef {{ state: State, isOld: boolean, badge: string | null }} Mark
 * @typedef {{ item: number, label: string, place: string | null, entries: number, calls: number, hostTime: number, keepsAwake: number }} Cost
 * @typedef {{ frames: number, agents: number, asleep: number, keptAwake: number, woken: number }} Census
 * @typedef {{ title: string, isShown: boolean, census: Census | null, rows: Cost[] }} CostTable
 * @typedef {{ isOn: boolean, tables: CostTable[] }} Profile
 */

export {};
