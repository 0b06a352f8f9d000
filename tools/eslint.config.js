import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  { ignores: ["cli/ui/**"], languageOptions: { globals: globals.node } },
  { files: ["vscode/*.js"], languageOptions: { sourceType: "commonjs" } },
  {
    files: ["cli/ui/**", "browser/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      // A program's names and strings are text, never markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
