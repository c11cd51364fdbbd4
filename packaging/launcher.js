#!/usr/bin/env node
// The npm package's program. It starts the binary, which npm installs as an optional package.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");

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
  if (process.platform === "win32") {
    fail("mcp-cost does not run on Windows itself. Run it in WSL: https://learn.microsoft.com/windows/wsl/install");
  }
  const name = `@mcp-cost/${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/mcp-cost`);
  } catch {
    fail(
      `The package ${name}, which holds the binary, is not installed. Install mcp-cost again without --omit=optional. ` +
        "There are binaries for macOS and for Linux with glibc, on x64 and arm64; elsewhere, build it with cargo.",
    );
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
// The binary must hear a signal, since it ends the servers that it started.
process.on("SIGINT", () => child.kill("SIGINT"));
process.on("SIGTERM", () => child.kill("SIGTERM"));
process.on("SIGQUIT", () => child.kill("SIGQUIT"));
process.on("SIGHUP", () => child.kill("SIGHUP"));
child.on("error", (error) => fail(`The binary cannot be started: ${error.message}. Install mcp-cost again.`));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
