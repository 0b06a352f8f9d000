// The inspector's fields. They are kept from one version to the next, and each remembers the version
// on which the user began to type in it.

/** @import { Control } from "../field.js" */
/** @import { Field } from "./types.js" */
import { make } from "../dom.js";
import { field, isComposing, show } from "../field.js";
import { holdsTypedText, inOrder } from "./edit.js";

/**
 * @typedef {{ stamp: string, text: string }} Origin What a field showed when the user began.
 * @typedef {(text: string, origin: Origin) => Promise<string | undefined>} Send Gives the reason, if it is refused.
 * @typedef {Field & { stamp: string, send: Send, isLocked?: boolean, isBare?: boolean }} Content `isBare` leaves out the name.
 */

/** An empty list to choose from. @param {string} label */
export function dropdown(label) {
  const list = document.createElement("select");
  list.ariaLabel = label;
  return list;
}

/**
 * In a closed list, an arrow or a letter chooses at once. Where that would edit the file, the key opens the list.
 * @param {HTMLSelectElement} list
 */
export function openOnKeys(list) {
  list.addEventListener("keydown", (event) => {
    const isLetter = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
    if (list.matches(":open") || !(isLetter || /^(Arrow|Page|Home|End)/.test(event.key))) return;
    event.preventDefault();
    list.showPicker();
  });
}

/** Gives a list its options, and keeps the chosen one if it can. @param {Control} list @param {string[]} options */
export function offer(list, options) {
  const { value, children } = list;
  const old = [...children].map((option) => option.textContent);
  if (JSON.stringify(old) === JSON.stringify(options)) return;
  list.replaceChildren(...options.map((option) => new Option(option, option)));
  if (options.includes(value)) list.value = value;
}

export class Rows {
  element = make("div");
  /** @type {Map<string, Row>} */
  #rows = new Map();

  /** A row that is no longer wanted stays for as long as it holds the user's text. @param {Content[]} contents */
  show(contents) {
    for (const [name, row] of this.#rows) {
      if (contents.some((it) => it.name === name) || holdsTypedText(row.element)) continue;
      row.element.remove();
      this.#rows.delete(name);
    }
    // A row that is there already is never moved, which would take the focus from it.
    /** @type {Element | undefined} */
    let previous;
    for (const content of contents) {
      let row = this.#rows.get(content.name);
      if (!row) {
        this.#rows.set(content.name, (row = new Row(content)));
        if (previous) previous.after(row.element);
        else this.element.prepend(row.element);
      }
      row.show(content);
      previous = row.element;
    }
  }
}

/** A line to type in, with a list of what fits beside it. */
class Row {
  #content;
  /** @type {Origin} */
  #origin;
  #unanswered = 0;
  #type = make("small");
  #input;
  #list;

  /** @param {Content} content */
  constructor(content) {
    const { name, isBare } = content;
    this.#origin = this.#content = content;
    this.#input = /** @type {HTMLInputElement} */ (field(name, null, (text) => this.#send(text)));
    this.#list = dropdown(`Choose ${name}`);
    // Tab goes from one line to the next, and the down arrow opens the list.
    Object.assign(this.#list, { className: "choices", tabIndex: -1 });
    openOnKeys(this.#list);
    this.#input.classList.toggle("head", Boolean(isBare));
    this.element = isBare
      ? make("div", {}, this.#input)
      : make(
          "div",
          { className: "row argument" },
          make("span", { title: name }, name, this.#type),
          this.#input,
          this.#list,
        );

    // An open list is like text that is being typed.
    let isChoosing = false;
    const begin = () => {
      if (!holdsTypedText(this.element) && !this.#unanswered) this.#origin = this.#content;
    };
    this.#input.addEventListener("input", () => isChoosing || begin(), { capture: true });
    const beginChoosing = () => (begin(), (isChoosing = true));
    this.#list.onpointerdown = this.#list.onkeydown = beginChoosing;
    this.#input.addEventListener("keydown", (event) => {
      if (event.key !== "ArrowDown" || isComposing(event) || this.#list.hidden) return;
      event.preventDefault();
      this.#list.focus();
      beginChoosing();
      this.#list.showPicker();
    });
    this.#list.onblur = () => (isChoosing = false);
    this.#list.onchange = () => {
      this.#input.value = this.#list.value;
      this.#list.selectedIndex = -1;
      this.#input.dispatchEvent(new Event("input"));
      this.#input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
      this.#input.focus();
      isChoosing = false;
    };
  }

  /** @param {Content} content */
  show(content) {
    const { ty, text, choices, is_required, isLocked = false } = (this.#content = content);
    this.#type.textContent = ["", "word", "value"].includes(ty) ? "" : ` ${ty}`;
    this.#input.placeholder = is_required ? "" : ty ? "default" : "none";
    this.#input.disabled = isLocked;
    if (!this.#unanswered) show(this.#input, text);
    offer(this.#list, choices);
    Object.assign(this.#list, { hidden: isLocked || !choices.length, selectedIndex: -1 });
  }

  /** @param {string} text */
  async #send(text) {
    this.#unanswered++;
    // Typing the old value again before the answer comes is then a change too.
    show(this.#input, text);
    const refusal = await inOrder(async () => {
      const refusal = await this.#content.send(text, this.#origin);
      // Whoever has been told of the change on disk may go on to replace it.
      if (refusal?.includes("changed on disk")) this.#origin = this.#content;
      else if (!refusal) this.#origin = { ...this.#origin, text: this.#content.text };
      return refusal;
    });
    if (--this.#unanswered === 0) show(this.#input, this.#content.text);
    return refusal?.includes("changed on disk")
      ? `${refusal}. Press Enter to save it all the same.`
      : refusal;
  }
}
