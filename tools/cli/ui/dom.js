// Makes elements. Text goes in only as text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const control = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A sentence, with what is in backticks as code. @param {string} text */
export const prose = (text) =>
  text.split("`").map((piece, index) => (index % 2 ? make("code", {}, piece) : piece));

/**
 * A list to choose from, or else a line to type in.
 * @param {string} label
 * @param {string[] | null} options
 * @param {(text: string) => void} commit
 */
export function field(label, options, commit) {
  /** @type {HTMLInputElement | HTMLSelectElement} */
  const element = document.createElement(options ? "select" : "input");
  element.append(...(options ?? []).map((option) => new Option(option, option)));
  element.spellcheck = false;
  element.ariaLabel = label;
  element.onchange = () => commit(element.value);
  return element;
}

/**
 * Shows a value, unless the user is typing another.
 * @param {HTMLInputElement | HTMLSelectElement} element
 * @param {string} value
 */
export function show(element, value) {
  if (element instanceof HTMLSelectElement) {
    if (![...element.options].some((option) => option.value === value))
      element.add(new Option(value, value));
  } else if (element === document.activeElement) return;
  element.value = value;
}

let toastTimer = 0;

/** @param {string} text @param {"error" | "note"} [sort] */
export function toast(text, sort = "error") {
  const element = part("toast");
  element.replaceChildren(...prose(text[0].toUpperCase() + text.slice(1)));
  element.className = sort;
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => (element.hidden = true), sort === "error" ? 8000 : 3000);
}
