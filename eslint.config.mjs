import { createRequire } from "node:module";

// The project's one set of npm packages is that of its tests.
const require = createRequire(new URL("tests/real/npm/", import.meta.url));
const globals = require("globals");

export default [
  { ignores: ["**/target/"] },
  require("@eslint/js").configs.recommended,
  ...require("typescript-eslint").configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
  { files: ["src/board/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { ignores: ["src/board/**"], languageOptions: { globals: globals.node } },
];
