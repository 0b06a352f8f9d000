// Makes elements. Text goes in only as text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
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

let toastTimer = 0;

/** @param {string} text @param {"error" | "note"} [sort] */
export function toast(text, sort = "error") {
  const element = part("toast");
  // Several lines are a diagnostic, whose columns must line up.
  if (text.includes("\n")) element.replaceChildren(make("pre", {}, text));
  else element.replaceChildren(...prose(text[0].toUpperCase() + text.slice(1)));
  element.className = sort;
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => (element.hidden = true), sort === "error" ? 8000 : 3000);
}
