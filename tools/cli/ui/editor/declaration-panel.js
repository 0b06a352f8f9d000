// The selected declaration: its name, its type, its starting value or its parameters.

/** @import { Send } from "./rows.js" */
import { make, prose } from "../dom.js";
import { store } from "../store.js";
import { edit, save, stamp } from "./edit.js";
import { Rows } from "./rows.js";

export class DeclarationPanel {
  #name;
  /** Its name may be changing, so it is not missed if a version lacks that name. */
  #isSaving = false;
  #keyword = make("span");
  #where = make("small");
  #about = make("p");
  #rows = new Rows();
  #delete = make("button", { onclick: () => this.#undeclare() }, "Delete");

  /** @param {string} name */
  constructor(name) {
    this.#name = name;
    this.element = make(
      "div",
      {},
      make("h2", {}, this.#keyword, this.#where),
      this.#rows.element,
      make("div", { className: "commands" }, this.#delete),
      this.#about,
    );
  }

  #declared() {
    return store.version.editing?.declarations.find(({ name }) => name === this.#name);
  }

  isOrphan() {
    return !this.#isSaving && !this.#declared();
  }

  refresh() {
    const declared = this.#declared();
    this.#delete.hidden = this.isOrphan();
    if (this.isOrphan()) this.#about.replaceChildren("This is no longer declared.");
    if (!declared) return;
    this.#keyword.textContent = declared.keyword;
    this.#where.textContent = declared.path;
    this.#about.replaceChildren(...prose(declared.about));
    this.#rows.show(
      declared.fields.map((it) => ({ ...it, stamp: stamp(), send: this.#sender(it.name) })),
    );
  }

  /** @param {string} name That of a field. @returns {Send} */
  #sender(name) {
    return async (text, origin) => {
      const edit = { what: "redeclare", declaration: this.#name, name, was: origin.text, text };
      this.#isSaving = true;
      const { refusal } = await save("edit", { edit, since: origin.stamp });
      this.#isSaving = false;
      if (name === "name" && !refusal) this.#name = text.trim().normalize();
      this.refresh();
      return refusal;
    };
  }

  #undeclare() {
    edit(() => ({ what: "undeclare", declaration: this.#name, was: this.#declared()?.text ?? "" }));
  }
}
