// The form that declares a variable, a leaf, a tree or anything else.

import { make, part, prose, toast } from "../dom.js";
import { isComposing } from "../field.js";
import { on, store } from "../store.js";
import { tryEdit } from "./edit.js";
import { dropdown, offer } from "./rows.js";

/** What each kind of declaration has besides its name. @type {Record<string, string[]>} */
const KINDS = {
  variable: ["type", "value", "shared"],
  action: ["parameters", "ref"],
  condition: ["parameters", "ref"],
  query: ["type", "parameters"],
  tree: ["parameters", "ref", "blocks"],
  enum: ["values"],
  event: ["parameters"],
  constant: ["value"],
  slot: ["parameters", "ref"],
};

/** @param {string} label @param {string} placeholder */
const line = (label, placeholder) =>
  make("input", { ariaLabel: label, placeholder, spellcheck: false });

const kind = dropdown("Kind");
const name = line("", "name");
const type = dropdown("Type");
const file = dropdown("File");
const value = line("", "");
const suggestions = make("datalist", { id: "declare-values" });
const values = line("Values", "calm, alert, angry");
const shared = make("input", { type: "checkbox" });
const sharing = make("label", {}, shared, "Shared with the group");
const more = make("button", { type: "button", onclick: addParameter }, "Add parameter");
const list = make("div");
const reason = make("small", { className: "refusal", role: "alert" });

/** @typedef {{ element: HTMLElement, name: HTMLInputElement, type: HTMLSelectElement, isRef: HTMLInputElement, initial: HTMLInputElement }} Parameter */
/** @type {Parameter[]} */
let parameters = [];

/** @param {string} what */
const has = (what) => KINDS[kind.value].includes(what);

function addParameter() {
  /** @type {Parameter} */
  const parameter = {
    element: make("div", { className: "parameter" }),
    name: line("", "parameter"),
    type: dropdown(""),
    isRef: make("input", { type: "checkbox" }),
    initial: line("", "default"),
  };
  const onclick = () => {
    parameters = parameters.filter((other) => other !== parameter);
    parameter.element.remove();
    arrange();
    more.focus();
  };
  parameter.element.append(
    parameter.name,
    parameter.type,
    make("button", { type: "button", ariaLabel: "Remove parameter", onclick }, "×"),
    parameter.initial,
    make(
      "label",
      { title: "It can write to the variable that it is given" },
      parameter.isRef,
      "ref",
    ),
  );
  parameters.push(parameter);
  list.append(parameter.element);
  arrange();
  parameter.name.focus();
}

/** Shows the fields that the chosen kind has. */
function arrange() {
  const { types = [], declarations = [], files = [] } = store.version.editing ?? {};
  offer(
    file,
    files.map(({ path }) => path),
  );
  file.hidden = files.length < 2;
  name.ariaLabel = `New ${kind.value}`;
  value.ariaLabel = has("type") ? "Starting value" : "Value";
  value.placeholder = value.ariaLabel.toLowerCase();
  [type.hidden, value.hidden, values.hidden] = [!has("type"), !has("value"), !has("values")];
  sharing.hidden = !has("shared");
  more.hidden = list.hidden = !has("parameters");
  offer(type, types);
  parameters.forEach(({ name, type, isRef, initial }, index) => {
    const label = `Parameter ${index + 1}`;
    [name.ariaLabel, type.ariaLabel] = [label, `${label} type`];
    [isRef.ariaLabel, initial.ariaLabel] = [`${label} is a ref`, `${label} default`];
    offer(type, has("blocks") ? [...types, "tree"] : types);
    isRef.disabled = !has("ref");
  });

  const plain = has("type") ? type.value.replace("?", "") : "";
  const members = declarations.find((it) => it.keyword === "enum" && it.name === plain)?.fields;
  const words = members
    ?.filter((it) => /^value \d/.test(it.name))
    .map((it) => `${plain}.${it.text}`);
  const options = words ?? (plain === "bool" ? ["true", "false"] : []);
  suggestions.replaceChildren(...options.map((word) => new Option(word)));
}

/** @param {Parameter} parameter */
function written({ name, type, isRef, initial }) {
  const [before, after] = [isRef.checked && has("ref") ? "ref " : "", initial.value.trim()];
  return `${before}${name.value.trim()}: ${type.value}${after && ` = ${after}`}`;
}

const declaration = () => ({
  what: "declare",
  kind: kind.value,
  file: store.version.editing?.files[file.selectedIndex]?.index ?? 0,
  name: name.value.trim(),
  ty: type.value,
  value: value.value,
  shared: has("shared") && shared.checked,
  members: has("values")
    ? values.value.split(/[\s,]+/).filter(Boolean)
    : has("parameters")
      ? parameters.map(written)
      : [],
});

function clear() {
  name.value = value.value = values.value = "";
  parameters = [];
  list.replaceChildren();
  reason.replaceChildren();
}

/** @param {SubmitEvent} event */
async function submit(event) {
  event.preventDefault();
  const sent = declaration();
  const isUnnamed = has("parameters") && parameters.some(({ name }) => !name.value.trim());
  const refusal = isUnnamed ? "each parameter needs a name" : await tryEdit(() => sent);
  if (refusal) return reason.replaceChildren(...prose(refusal[0].toUpperCase() + refusal.slice(1)));
  toast(`declared \`${sent.name}\``, "note");
  reason.replaceChildren();
  // The user may have begun the next one meanwhile.
  if (JSON.stringify(declaration()) !== JSON.stringify(sent)) return;
  if (part("declare").contains(document.activeElement)) name.focus();
  clear();
}

offer(kind, Object.keys(KINDS));
value.setAttribute("list", suggestions.id);
kind.onchange = type.onchange = arrange;
part("declare").append(
  make("div", { className: "inline" }, kind, name),
  make("div", { className: "inline" }, type, value, values, suggestions),
  list,
  make("div", { className: "inline" }, file),
  make(
    "div",
    { className: "inline" },
    sharing,
    more,
    make("span", { className: "spring" }),
    make("button", {}, "Declare"),
  ),
  reason,
);
part("declare").onsubmit = submit;
part("declare").onkeydown = (event) =>
  void (event.key === "Escape" && !isComposing(event) && clear());
on(["version"], arrange);
