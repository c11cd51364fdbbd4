// The program for Windows, driven by a Node for Windows. `.ci/wine.sh` runs this under Wine, and also on Linux to
// compare the results. MCP_COST_EXE names the program, and MCP_COST_RESULTS a file for those results.
const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { tmpdir } = require("node:os");
const path = require("node:path");
const { createInterface } = require("node:readline");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { pathToFileURL } = require("node:url");

const PROGRAM = path.resolve(process.env.MCP_COST_EXE);
const TOP = path.resolve(__dirname, "../..");
const REAL_SERVER = pathToFileURL(path.join(TOP, "tests/real/npm/node_modules/everything/dist/index.js"));
const isWindows = process.platform === "win32";
const onlyOnWindows = { skip: !isWindows && "needs Windows" };
const hasGit = spawnSync("git", ["--version"]).status === 0;
const withGit = { skip: onlyOnWindows.skip || (!hasGit && "needs Git for Windows") };

/** It lists one tool, whose description is the text of `about.md`. */
const SMALL_SERVER = `#!/usr/bin/env node
// It stands for a server with a StdioServerTransport.
const description = require("fs").readFileSync(__dirname + "/about.md", "utf8");
const results = {
  initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "small", version: "1" } },
  "tools/list": { tools: [{ name: "forecast", description, inputSchema: { type: "object" } }] },
};
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
});`;

const HANGING_SERVER = `
const helper = require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { detached: true, stdio: "ignore" });
require("fs").writeFileSync("pids.json", JSON.stringify([process.pid, helper.pid]));
setInterval(() => {}, 1000);`;

/** A folder whose name has a space and an accent, with its `bin` on the path. */
class Project {
  constructor(files) {
    this.folder = fs.realpathSync.native(fs.mkdtempSync(path.join(tmpdir(), "mon café ")));
    // Clients leave out `PATHEXT` too.
    const others = Object.entries(process.env).filter(([name]) => !/^(path|pathext|github_.*)$/i.test(name));
    this.env = { ...Object.fromEntries(others), PATH: this.path("bin") + path.delimiter + process.env.PATH };
    this.env.XDG_CACHE_HOME = `${this.folder} cache`;
    for (const [file, text] of Object.entries(files)) this.write(file, text);
  }

  path(file) {
    return path.join(this.folder, file);
  }

  write(file, text) {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), text, { mode: 0o755 });
  }

  read(file) {
    return fs.readFileSync(this.path(file), "utf8");
  }

  /** A program on the path that starts this script, of the kind that npm writes. */
  shim(name, script) {
    if (isWindows) this.write(`bin/${name}.cmd`, `@ECHO off\r\nnode "%~dp0..\\${script}" %*\r\n`);
    else this.write(`bin/${name}`, `#!/bin/sh\nexec node "$(dirname "$0")/../${script}" "$@"\n`);
  }

  run(words, { exits = 0, program = PROGRAM } = {}) {
    const ran = spawnSync(program, words, { cwd: this.folder, env: this.env, encoding: "utf8" });
    assert.equal(ran.status, exits, `${words.join(" ")}\n${ran.error ?? ran.stdout + ran.stderr}`);
    return ran.stdout;
  }

  json(command, ...words) {
    return JSON.parse(this.run([command, "--json", ...words]));
  }

  start(words) {
    return spawn(PROGRAM, words, { cwd: this.folder, env: this.env, stdio: ["pipe", "pipe", "ignore"] });
  }

  commit(...settings) {
    const git = (...words) => this.run(["-c", "user.name=test", "-c", "user.email=test@example.com", ...words], { program: "git" });
    git("init", "-q", "-b", "main");
    git("add", ".");
    git("commit", "-qm", "first");
    if (settings.length) git("config", ...settings);
  }
}

const smallProject = (files = {}) => new Project({ "src/server.js": SMALL_SERVER, "src/about.md": "Tells the weather.\n".repeat(9), ...files });

async function eventually(what, condition) {
  for (let look = 0; look < 600 && !condition(); look++) await sleep(100);
  assert.ok(condition(), what);
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function recordedCalls(project, command) {
  const recorder = project.start(["record", "--out", "calls.jsonl", "--", ...command]);
  const answers = createInterface({ input: recorder.stdout })[Symbol.asyncIterator]();
  const ask = async (id, method, params) => {
    recorder.stdin.write(JSON.stringify({ jsonrpc: "2.0", id, method, params }) + "\n");
    for (;;) {
      const answer = JSON.parse((await answers.next()).value);
      if (answer.id === id) return answer.result;
    }
  };
  await ask(1, "initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } });
  const answer = await ask(2, "tools/call", { name: "echo", arguments: { message: "un café\nnoir" } });
  recorder.stdin.end();
  assert.deepEqual(await once(recorder, "exit"), [0, null]);
  return { answer, line: JSON.parse(project.read("calls.jsonl")) };
}

/** Times differ, so does the command, and only Linux tells which packages a process has loaded. */
function comparable(result) {
  const varies = /^(at|time|ms|.*At|.*Ms|.*[sS]econds|launchCommand|command|resolved|sdk|package)$/;
  return JSON.parse(JSON.stringify(result, (key, value) => (varies.test(key) ? undefined : value)));
}

test("a real server gives the same results directly and through a shim", async () => {
  const results = [];
  for (const command of [["node", "server.mjs"], ["real-server"]]) {
    const client = { mcpServers: { real: { command: command[0], args: command.slice(1) } } };
    const project = new Project({ "server.mjs": `import "${REAL_SERVER}";`, "mcp.json": JSON.stringify(client) });
    project.shim("real-server", "server.mjs");
    const server = ["--launches", "1", "--name", "real", "--", ...command];
    const measure = project.json("measure", ...server);
    assert.equal(measure.totalTokens, 1708);
    const check = project.json("check", "--baseline", "results/real/measurement.json", ...server);
    const [profile, stack] = [project.json("profile", ...server), project.json("stack", "--launches", "1", "mcp.json")];
    results.push(comparable({ measure, check, profile, stack, record: await recordedCalls(project, command) }));
  }
  assert.deepEqual(results[1], results[0]);
  if (process.env.MCP_COST_RESULTS) fs.writeFileSync(process.env.MCP_COST_RESULTS, JSON.stringify(results[0], null, 1));
});

test("a server that hangs leaves no process, also if we are killed", onlyOnWindows, async () => {
  for (const [words, isKilled] of [[["measure", "--timeout", "8s"], false], [["measure"], true], [["record", "--out", "calls.jsonl"], true]]) {
    const project = new Project({ "server.js": HANGING_SERVER });
    project.shim("hanging", "server.js");
    const ours = project.start([...words, "--", "hanging"]);
    const exit = once(ours, "exit");
    await eventually("the server starts", () => fs.existsSync(project.path("pids.json")) && project.read("pids.json"));
    const pids = JSON.parse(project.read("pids.json"));
    assert.ok(pids.every(isRunning));
    if (isKilled) ours.kill();
    else assert.deepEqual(await exit, [3, null]);
    await eventually("its processes end", () => !pids.some(isRunning));
  }
});

test("a command is taken as it is written on either system", onlyOnWindows, () => {
  const project = smallProject();
  project.write(".venv/Scripts/python.cmd", "@node %*\r\n");
  const script = project.path("src/server.js");
  for (const command of [String.raw`node.exe .\src\server.js`, `"${process.execPath}" "${script}"`, "./src/server.js", ".venv/bin/python src/server.js"]) {
    project.write(".mcp-cost.yml", `launches: 1\r\ncommand: '${command}'\r\n`);
    assert.equal(project.json("check").servers[0].toolCount, 1, command);
  }
});

test("the npm launcher starts the binary, and passes on its exit code", onlyOnWindows, () => {
  const project = smallProject({ "node_modules/mcp-cost/launcher.js": fs.readFileSync(path.join(TOP, "packaging/launcher.js")) });
  project.write("node_modules/@mcp-cost/win32-x64/mcp-cost.exe", fs.readFileSync(PROGRAM));
  const words = ["node_modules/mcp-cost/launcher.js", "check", "--max-tokens", "5", "--", "node", "src/server.js"];
  assert.match(project.run(words, { program: "node", exits: 1 }), /`small`/);
});

test("the clients' configs are found where Windows keeps them", onlyOnWindows, () => {
  const project = smallProject();
  const servers = { small: { command: "cmd", args: ["/c", "node", project.path("src/server.js")] } };
  Object.assign(project.env, { USERPROFILE: project.path("home"), APPDATA: project.path("roaming"), LOCALAPPDATA: project.path("local") });
  project.write("local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json", JSON.stringify({ mcpServers: servers }));
  project.write("roaming/Code/User/mcp.json", JSON.stringify({ servers }));
  project.write("roaming/Zed/settings.json", JSON.stringify({ context_servers: servers }));
  const report = project.run(["stack", "--discover", "--launches", "1"]);
  for (const client of ["Claude Desktop", "VS Code", "Zed"]) assert.match(report, new RegExp(client));
});

test("a trial's agent reaches the stand-in, and a sweep makes a site", onlyOnWindows, () => {
  const project = smallProject({
    "tasks.yml": "forecast: [Will it rain?]",
    "agent.js": `const { command, args } = Object.values(JSON.parse(require("fs").readFileSync(process.argv[2])).mcpServers)[0];
      const calls = [["initialize", {}], ["tools/list", {}], ["tools/call", { name: "forecast", arguments: {} }]];
      const input = calls.map(([method, params], id) => JSON.stringify({ jsonrpc: "2.0", id, method, params }) + "\\n").join("");
      require("child_process").execFileSync(command, args, { input });`,
  });
  const trial = ["trial", "--repeats", "1", "--tasks", "tasks.yml", "--agent", String.raw`node .\agent.js {config}`];
  assert.match(project.run([...trial, "--", "node", "src/server.js"]), /1 of 1/);
  project.write("servers.yaml", JSON.stringify({ servers: [{ name: "small", command: `node "${project.path("src/server.js")}"` }] }));
  project.run(["sweep", "servers.yaml", "--docker=false"]);
  project.run(["site"]);
  assert.match(project.read("site/index.html"), /small/);
});

test("`--against` sees an edit, and none in the line endings that git converts", withGit, () => {
  const project = smallProject({ ".mcp-cost.yml": String.raw`command: node src\server.js` });
  project.commit("core.autocrlf", "true");
  const change = () => JSON.parse(project.run(["check", "--json", "--accept", "--against", "main"])).servers[0];
  for (const ending of ["\n", "\r\n"]) {
    project.write("src/about.md", `Tells the weather.${ending}`.repeat(9));
    assert.deepEqual([change().delta, change().toolChanges], [0, []]);
  }
  project.write("src/about.md", "Tells the weather.\r\n".repeat(10));
  assert.equal(change().delta, 7);
});

test("`init` writes a config for every system, whose `build` runs in Git's shell", withGit, () => {
  const project = smallProject();
  project.commit();
  project.run(["init", "--working-directory", ".\\src", "--build", "test -f about.md && echo built > mark", "--", "node", project.path("src/server.js")]);
  assert.match(project.read(".mcp-cost.yml"), /^command: node \.\/server\.js\n(.*\n)*working-directory: src$/m);
  assert.equal(project.read("src/mark"), "built\n");
  project.run(["check", "--against", "main"]);
});
