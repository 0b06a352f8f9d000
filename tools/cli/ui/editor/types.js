// What the server says about editing. Only the type checker reads this file.

/**
 * @typedef {object} Editing
 * @property {string} stamp Names this version, for an edit to say which one it began on.
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @property {Entry[]} palette
 * @property {Declared[]} declarations
 * @property {string[]} types
 * @property {{ index: number, path: string }[]} files Those in which something can be declared.
 * @property {string[]} trees Those at which an agent can start.
 * @property {string | null} tree The one that is shown.
 */

/**
 * @typedef {{ name: string, group: string, about: string, body: string | null, lack: string | null }} Entry
 * @typedef {{ name: string, ty: string, is_required: boolean, text: string, choices: string[] }} Field
 * @typedef {{ name: string, keyword: string, path: string, about: string, text: string, fields: Field[] }} Declared
 * @typedef {{ head: string | null, about: string, fields: Field[], name: string | null, can_unwrap: boolean, can_add_else: boolean, can_add_else_if: boolean }} Form
 * @typedef {{ at: number, place: "before" | "after" | "inside" }} Target
 * @typedef {{ confirm?: string[], select?: string | null, note?: string | null }} Saved
 */

export {};
