#!/usr/bin/env node
// The npm package's program. It starts the binary, which npm installs as an optional package.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const isWindows = process.platform === "win32";

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

/** @returns {string} */
function findBinary() {
  const name = `@mcp-cost/${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/mcp-cost${isWindows ? ".exe" : ""}`);
  } catch {
    fail(
      `The package ${name}, which holds the binary, is not installed. Install mcp-cost again without --omit=optional. ` +
        "There are binaries for macOS and Linux with glibc, on x64 and arm64, and for Windows on x64. Elsewhere, build it with cargo.",
    );
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
if (isWindows) {
  // The console tells the binary of Ctrl-C itself. `kill` would end it before it has tidied up.
  process.on("SIGINT", () => {});
  process.on("SIGBREAK", () => {});
} else {
  // The binary must hear a signal, since it ends the servers that it started.
  process.on("SIGINT", () => child.kill("SIGINT"));
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  process.on("SIGQUIT", () => child.kill("SIGQUIT"));
  process.on("SIGHUP", () => child.kill("SIGHUP"));
}
child.on("error", (error) => fail(`The binary cannot be started: ${error.message}. Install mcp-cost again.`));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
