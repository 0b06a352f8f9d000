// The selected node: what it is, its arguments, and what can be done to it.

/** @import { Content, Send } from "./rows.js" */
/** @import { Form } from "./types.js" */
import { ask } from "../api.js";
import { make, part, prose, toast } from "../dom.js";
import { field, isComposing, show } from "../field.js";
import { select, store } from "../store.js";
import { COMMANDS } from "./commands.js";
import { save, selectedId, stamp, tryEdit } from "./edit.js";
import { Rows, offer, openOnKeys } from "./rows.js";

const WRAP = "Wrap in…";
const PROMPTS = { rename: "New name", extract: "Name of the tree" };

export class NodePanel {
  /** @type {Form | undefined} */
  #form;
  /** That of the version that the form describes. */
  #stamp = stamp();
  /** Counts the times that a form was asked for, so that an older one never replaces a newer. */
  #asked = 0;
  #shown = 0;
  /** @type {keyof PROMPTS | undefined} */
  #prompt;
  #where = make("small");
  #about = make("p");
  #head = new Rows();
  #answer = new Rows();
  #arguments = new Rows();
  #wrap = field("Wrap in", [WRAP], (entry) => this.#wrapIn(entry));
  #buttons = COMMANDS.map(({ label, key, run }) => {
    /** @param {MouseEvent} event */
    const onclick = (event) => {
      // After a click, the keys go on acting on the tree.
      if (event.detail > 0) part("graph").focus();
      run(this);
    };
    return make("button", { title: key, hidden: true, onclick }, label);
  });
  #commands = make("div", { className: "commands", hidden: true }, this.#wrap, ...this.#buttons);

  /** @param {string} id */
  constructor(id) {
    this.id = id;
    openOnKeys(/** @type {HTMLSelectElement} */ (this.#wrap));
    this.element = make(
      "div",
      {},
      make("h2", {}, "Node", this.#where),
      this.#head.element,
      this.#answer.element,
      this.#arguments.element,
      this.#commands,
      this.#about,
    );
    this.#answer.element.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !isComposing(event)) this.#prompt = undefined;
    });
  }

  isOrphan() {
    return !store.keys.includes(this.id);
  }

  async refresh() {
    if (this.isOrphan()) {
      this.#commands.hidden = true;
      return this.#about.replaceChildren("This node is no longer in the program.");
    }
    const [own, since] = [++this.#asked, stamp()];
    const form = /** @type {Form | null} */ (
      await ask("form", { item: store.keys.indexOf(this.id) })
    );
    if (!form || own < this.#shown) return;
    [this.#form, this.#stamp, this.#shown] = [form, since, own];
    this.#draw();
  }

  /** Asks for a name. The field takes the focus at once, so that no key meant for it reaches the tree. @param {keyof PROMPTS} what */
  prompt(what) {
    if (what === "rename" && this.#form?.name === null)
      return toast("this node has no name of the program's");
    this.#prompt = what;
    this.#draw();
    const inputs = [...this.#answer.element.querySelectorAll("input")];
    const input = inputs.find(({ ariaLabel }) => ariaLabel === PROMPTS[what]);
    input?.focus();
    input?.select();
  }

  #draw() {
    const [form, item] = [this.#form, store.program.items[store.keys.indexOf(this.id)]];
    if (!item) return;
    const isLocked = !store.version.editing || item.isLibrary;
    /** @param {string} name @param {string} text @param {object} edit @returns {Content} */
    const line = (name, text, edit) => {
      const send = this.#sender(edit);
      return {
        name,
        text,
        ty: "",
        is_required: true,
        choices: [],
        stamp: this.#stamp,
        send,
        isLocked,
      };
    };
    const what = this.#prompt;
    this.#answer.show(
      what ? [line(PROMPTS[what], (what === "rename" && form?.name) || "", { what })] : [],
    );
    if (!form) return;

    const head = form.head?.includes("\n") ? null : form.head;
    this.#head.show([
      {
        ...line("Node", head ?? item.label, { what: "head" }),
        isBare: true,
        isLocked: isLocked || !head,
      },
    ]);
    this.#arguments.show(
      form.fields.map((it) => ({
        ...line(it.name, it.text, { what: "argument", name: it.name }),
        ...it,
      })),
    );
    const { place } = item;
    this.#where.textContent = place
      ? `${store.program.files[place.file].path}:${place.line + 1}`
      : "";
    this.#about.replaceChildren(...prose(form.about));

    const wrappers = (store.version.editing?.palette ?? [])
      .filter(({ name, body, lack }) => body && !lack && name !== "case")
      .sort((a, b) => b.group.localeCompare(a.group));
    offer(this.#wrap, [WRAP, ...wrappers.map(({ name }) => name)]);
    this.#wrap.hidden = item.isFixed;
    this.#commands.hidden = isLocked;
    COMMANDS.forEach(({ isFor }, index) => (this.#buttons[index].hidden = !isFor(item, form)));
  }

  /** @param {object} edit All of it but the node and the text. @returns {Send} */
  #sender(edit) {
    return async (text, { stamp: since }) => {
      const { refusal, select: placed } = await save("edit", {
        edit: { ...edit, item: this.id, text },
        since,
      });
      // The node has gone into a new tree, whose call is what the user will go on with.
      if (
        placed &&
        this.#prompt === "extract" &&
        selectedId() === this.id &&
        store.keys.includes(placed)
      )
        select(store.keys.indexOf(placed));
      await this.refresh();
      return refusal;
    };
  }

  /** @param {string} entry */
  async #wrapIn(entry) {
    const refusal =
      entry === WRAP ? undefined : await tryEdit(() => ({ what: "wrap", item: this.id, entry }));
    show(this.#wrap, WRAP);
    return refusal;
  }
}
