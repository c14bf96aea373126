import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Labels and notes are the user's text. Build elements with `make`.",
}));

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "max-len": ["error", 100],
      "no-restricted-properties": ["error", ...markup],
    },
  },
  { files: ["tests/**", "*.js"], languageOptions: { globals: globals.node } },
];
