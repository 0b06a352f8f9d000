// Asks the user whether to save an edit that affects other files.

import { make, prose } from "../dom.js";

/** @param {string[]} consequences @returns {Promise<boolean>} */
export function confirm(consequences) {
  const dialog = make(
    "dialog",
    { id: "confirm", ariaLabel: "This edit affects other files" },
    make("b", {}, "This edit affects other files"),
    make("ul", {}, ...consequences.map((text) => make("li", {}, ...prose(text)))),
    make(
      "form",
      { method: "dialog", className: "inline" },
      make("button", { autofocus: true }, "Cancel"),
      make("button", { value: "save" }, "Save anyway"),
    ),
  );
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => (dialog.remove(), resolve(dialog.returnValue === "save"));
  });
}
