// What the leaves answer, when there is no game to ask.

import { attempt } from "../api.js";
import { make, part } from "../dom.js";
import { field, show } from "../field.js";
import { on, store } from "../store.js";

/** A list is by the ticks since the action started. @type {Record<string, string[]>} */
const ANSWERS = {
  action: ["success", "failure", "running", "running, success", "running, failure"],
  condition: ["false", "true"],
};

/** @type {(() => void)[]} */
let updates = [];

const update = () => updates.forEach((each) => each());

/**
 * @param {string} label
 * @param {string[] | null} options
 * @param {object} deed
 * @param {() => string | undefined} read
 */
function row(label, options, deed, read) {
  const input = field(label, options, async (text) => {
    const { refusal } = await attempt("act", { deed: { ...deed, text } });
    update();
    return refusal;
  });
  if (input instanceof HTMLInputElement) input.placeholder = "unchanged";
  updates.push(() => show(input, read() ?? ""));
  return make("div", { className: "row" }, make("span", { title: label }, label), input);
}

function build() {
  updates = [];
  const rows = store.program.leaves.flatMap(({ name: leaf, role, result, writes }, index) => {
    if (role === "slot" || !store.sandbox) return [];
    const told = () => store.sandbox?.answers[index];
    const written = writes.map(({ name: parameter, options }, slot) => {
      const element = row(
        `${leaf}.${parameter}`,
        options && ["", ...options],
        { what: "write", leaf, parameter },
        () => told()?.writes[slot],
      );
      element.firstElementChild?.replaceChildren(`  ref ${parameter}`);
      return element;
    });
    return [
      row(
        leaf,
        result ? result.options : ANSWERS[role],
        { what: "answer", leaf },
        () => told()?.answer,
      ),
      ...written,
    ];
  });
  part("leaves").replaceChildren(
    ...(rows.length ? [make("h2", {}, "Leaves answer"), ...rows] : []),
  );
  update();
}

on(["version"], build);
on(["host"], update);
