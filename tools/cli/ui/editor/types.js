// What the server says about editing. Only the type checker reads this file.

/**
 * @typedef {{ name: string, group: string, about: string, body: string | null, lack: string | null }} Entry
 * @typedef {{ canUndo: boolean, canRedo: boolean, palette: Entry[] }} Editing
 * @typedef {{ name: string, ty: string, is_required: boolean, text: string, choices: string[] }} Field
 * @typedef {{ head: string | null, about: string, fields: Field[] }} Form
 * @typedef {{ at: number, place: "before" | "after" | "inside" }} Target
 */

export {};
