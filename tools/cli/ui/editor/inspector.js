// The selected node: what it is, its arguments, and what can be done to it.

/** @import { Field, Form } from "./types.js" */
import { ask } from "../api.js";
import { edit } from "./edit.js";
import { field, lock, make, part, prose } from "../dom.js";
import { isEditable, on, store } from "../store.js";

/** @param {number} item */
const canChange = (item) => isEditable() && !store.program.items[item].isLibrary;

/** A line to type in, with a list of what fits beside it. @param {number} item @param {Field} argument */
function row(item, { name, ty, is_required, text, choices }) {
  /** @param {string} text */
  const commit = (text) => edit({ what: "argument", item, name, text });
  const input = /** @type {HTMLInputElement} */ (field(name, null, commit));
  Object.assign(input, {
    value: text,
    disabled: !canChange(item),
    placeholder: is_required ? "" : "default",
  });
  const element = make(
    "div",
    { className: "row argument" },
    make("span", {}, name, make("small", {}, ["word", "value"].includes(ty) ? "" : ` ${ty}`)),
    input,
  );
  if (choices.length && canChange(item)) {
    const list = field(`Choose ${name}`, choices, commit);
    Object.assign(list, { value: "", className: "choices" });
    element.append(list);
  }
  return element;
}

/** @param {number} item */
function actions(item) {
  const { isFixed, parent } = store.program.items[item];
  const wrappers =
    store.version.editing?.palette.filter(
      ({ name, body, lack }) => body && !lack && name !== "case",
    ) ?? [];
  wrappers.sort((a, b) => b.group.localeCompare(a.group));
  const wrap = field("Wrap in", ["Wrap in…", ...wrappers.map(({ name }) => name)], (entry) =>
    edit({ what: "wrap", item, entry }),
  );
  wrap.disabled = isFixed;
  const remove = make(
    "button",
    {
      disabled: parent === null,
      title: "Delete key",
      onclick: () => edit({ what: "delete", item }),
    },
    "Delete",
  );
  return make("div", { className: "inline" }, wrap, remove);
}

/** Counts the times that a form was asked for, so that only the last is shown. */
let asked = 0;

async function inspect() {
  const [item, own] = [store.selected, ++asked];
  lock("inspector");
  if (item === null) return part("inspector").replaceChildren();
  const form = /** @type {Form | null} */ (await ask("form", { item }));
  if (own !== asked) return;

  const { label, place } = store.program.items[item];
  const head = field("Node", null, (text) => edit({ what: "head", item, text }));
  const isOneLine = !form?.head?.includes("\n");
  Object.assign(head, {
    value: (isOneLine && form?.head) || label,
    className: "head",
    disabled: !canChange(item) || !form?.head || !isOneLine,
  });
  const where = place ? `${store.program.files[place.file].path}:${place.line + 1}` : "";
  part("inspector").replaceChildren(
    make("h2", {}, "Node", make("small", {}, where)),
    head,
    make("p", {}, ...prose(form?.about ?? "")),
    ...(form?.fields ?? []).map((argument) => row(item, argument)),
    canChange(item) ? actions(item) : "",
  );
}

on(["version", "selection"], inspect);
