// A field: it shows a value that may keep changing, and commits what the user types over it.
//
// Only Enter, Tab and a click elsewhere commit. Losing the focus does not, because a redraw, a
// reload or a switch to another window also takes the focus, and the text may then be half typed.

import { make, prose, toast } from "./dom.js";

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */
/** @typedef {(text: string) => string | void | Promise<string | void>} Commit Gives the reason, if it refuses. */

/** Longer text than this does not fit beside a name, so the field takes a line of its own. */
const NARROW_LENGTH = 12;

/** What a list's arrow and padding take of its width, in pixels. */
const ARROW_WIDTH = 24;
const ruler = /** @type {CanvasRenderingContext2D} */ (make("canvas").getContext("2d"));

/** @type {WeakMap<Element, Field>} */
const fields = new WeakMap();

/**
 * A list to choose from, or else a line to type in. Give it its value with `show`.
 * @param {string} label
 * @param {string[] | null} options
 * @param {Commit} commit
 * @param {{ isOfAnyTick?: boolean }} [settings] The value shown may be an old one, so typing it again is a change.
 * @returns {Control}
 */
export function field(label, options, commit, { isOfAnyTick = false } = {}) {
  /** @type {Control} */
  const element = document.createElement(options ? "select" : "input");
  Object.assign(element, { className: "field", ariaLabel: label, spellcheck: false });
  element.append(...(options ?? []).map((option) => new Option(option, option)));
  fields.set(element, new Field(element, commit, isOfAnyTick));
  return element;
}

/**
 * Shows a value. If the field holds text of the user's, the value waits until that is accepted or given up.
 * @param {Control} element
 * @param {string} value
 */
export const show = (element, value) => fields.get(element)?.show(value);

/** Whether a key belongs to an input method. Safari ends the composition first, and tells only by 229. @param {KeyboardEvent} event */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

class Field {
  /** Whose text is in the field: the page's (`shown`), or the user's. @type {"shown" | "typed" | "sent" | "refused"} */
  #state = "shown";
  /** The page's latest value. */
  #value;
  #isComposing = false;
  /** Counts commits, so that a late answer is not taken for that of a newer one. */
  #commits = 0;
  #shows = 0;
  #reason = make("small", { className: "refusal", role: "alert" });
  /** The text again, over several lines, if even a line of its own is too short for it. */
  #whole = make("small", { className: "whole", ariaHidden: "true" });
  #element;
  #commit;
  #isOfAnyTick;

  /** @param {Control} element @param {Commit} commit @param {boolean} isOfAnyTick */
  constructor(element, commit, isOfAnyTick) {
    this.#isOfAnyTick = isOfAnyTick;
    this.#element = element;
    this.#commit = commit;
    this.#value = element.value;
    /** @type {HTMLElement} */
    const target = element;
    target.addEventListener("input", () => this.#enter("typed"));
    target.addEventListener("compositionstart", () => (this.#isComposing = true));
    target.addEventListener("compositionend", () => (this.#isComposing = false));
    target.addEventListener("keydown", (event) => this.#press(event));
    if (element instanceof HTMLSelectElement)
      target.addEventListener("change", () => this.#submit());
    new ResizeObserver(() => this.#fit()).observe(element);
  }

  /** @param {string} value */
  show(value) {
    this.#value = value;
    this.#shows++;
    if (this.#state === "shown" && !this.#isComposing) this.#write();
  }

  /** The user is going elsewhere, by Tab or by a click. */
  leave() {
    if (!this.#isComposing) return void (this.#state === "typed" && this.#submit());
    // The input method may use the key or the click itself. If not, the focus moves and the composition ends.
    setTimeout(() => {
      const hasLeft = this.#element.isConnected && this.#element !== document.activeElement;
      if (hasLeft && this.#state === "typed") this.#submit();
    });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const isOwn = !this.#isComposing && !isComposing(event);
    const isSwitchingWindows = event.altKey || event.ctrlKey || event.metaKey;
    if (event.key === "Tab" && !isSwitchingWindows) this.leave();
    else if (event.key === "Escape" && isOwn) this.#showValue();
    else if (event.key === "Enter" && isOwn && ["typed", "refused"].includes(this.#state))
      this.#submit();
  }

  async #submit() {
    const text = this.#element.value;
    const isNoChange = text === this.#value && !this.#isOfAnyTick;
    if (isNoChange && this.#element instanceof HTMLInputElement) return this.#showValue();
    this.#enter("sent");
    const [own, shows] = [++this.#commits, this.#shows];
    const refusal = await this.#commit(text);
    const isRefused = typeof refusal === "string";
    if (isRefused && !this.#element.isConnected) toast(`\`${text}\` was refused: ${refusal}`);
    if (own !== this.#commits) return;
    // Accepted text is the value, until the page has another.
    if (!isRefused && this.#shows === shows) this.#value = text;
    if (this.#state === "sent" && isRefused) this.#enter("refused", refusal);
    else if (["sent", "shown"].includes(this.#state)) this.#showValue();
  }

  #showValue() {
    this.#enter("shown");
    if (!this.#isComposing) this.#write();
  }

  /** @param {"shown" | "typed" | "sent" | "refused"} state @param {string} [reason] */
  #enter(state, reason = "") {
    const element = this.#element;
    this.#state = state;
    element.classList.toggle("typed", state === "typed");
    element.ariaInvalid = state === "refused" ? "true" : null;
    this.#fit();
    if (state !== "refused") return this.#reason.remove();
    this.#reason.replaceChildren(...prose(reason.charAt(0).toUpperCase() + reason.slice(1)));
    element.after(this.#reason);
    this.#reason.scrollIntoView({ block: "nearest" });
  }

  #write() {
    const [element, value] = [this.#element, this.#value];
    if (element.value === value) return;
    if (element instanceof HTMLSelectElement) {
      if (![...element.options].some((option) => option.value === value))
        element.add(new Option(value, value));
      element.value = value;
    } else {
      // Typing is to replace a value that was all selected, even if the value changes first.
      const { selectionStart, selectionEnd, value: old } = element;
      element.value = value;
      if (element === document.activeElement && selectionStart === 0 && selectionEnd === old.length)
        element.select();
    }
    this.#fit();
  }

  /** Makes room for the text. A field never narrows again, or rows would jump about while the agent runs. */
  #fit() {
    const element = this.#element;
    if (element.value.length > NARROW_LENGTH) element.classList.add("wide");
    // Measuring waits for the next paint, so that the page is not laid out for each field.
    requestAnimationFrame(() => {
      if (isCut(element)) element.classList.add("wide");
      if (!isCut(element)) return this.#whole.remove();
      this.#whole.textContent = element.value;
      if (!this.#whole.isConnected) element.after(this.#whole);
    });
  }
}

/** @param {Control} element */
function isCut(element) {
  if (element instanceof HTMLInputElement) return element.scrollWidth > element.clientWidth;
  // A list does not scroll, so its text is measured.
  ruler.font = getComputedStyle(element).font;
  const room = element.clientWidth - ARROW_WIDTH;
  return element.clientWidth > 0 && ruler.measureText(element.value).width > room;
}

/** @param {PointerEvent} event */
function isOnScrollbar({ target, offsetX, offsetY }) {
  if (!(target instanceof HTMLElement) || target.clientWidth === 0) return false;
  return (
    (target.scrollHeight > target.clientHeight && offsetX >= target.clientWidth) ||
    (target.scrollWidth > target.clientWidth && offsetY >= target.clientHeight)
  );
}

// This hears of a click before whatever was clicked, which may redraw the field.
addEventListener(
  "pointerdown",
  (event) => {
    const focused = document.activeElement;
    if (focused && focused !== event.target && event.button === 0 && !isOnScrollbar(event))
      fields.get(focused)?.leave();
  },
  { capture: true },
);
