import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["reports/**"], languageOptions: { globals: globals.browser } },
  // Browser tests hold functions that run in the page.
  {
    files: ["tests/**", "bench/**", "**/*.mjs"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
