// Plays GitHub's part for its real runner: it picks a workflow's job for an event, hands that to the runner,
// and serves the actions. It prints how the job ended.
//
//   node runner.js RUN
//
// RUN is a JSON file with `workflow` (a path), `github` (that context, with `event`), `inputs`, `tokens` (by the
// permission that may write), `actions` (a folder with OWNER/REPO in it) and `work` (a folder for the runner).
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { openSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";
import { Evaluator, Lexer, Parser, data } from "@actions/expressions";
import { parse } from "./workflows.js";

const ROOT = `${process.env.MCP_COST_TOOLS}/runner/lib/actions-runner`;
const NEW_JOB = 1;
const run = JSON.parse(readFileSync(process.argv[2], "utf8"));

const member = (mapping, key) => mapping?.find(key);

function holds(condition) {
  const success = { name: "success", minArgs: 0, maxArgs: 0, call: () => new data.BooleanData(true) };
  const expression = new Parser(new Lexer(condition.expression).lex().tokens, ["github"], [success]).parse();
  const context = JSON.parse(JSON.stringify({ github: run.github }), data.reviver);
  return new Evaluator(expression, context, new Map([["success", success]])).evaluate().coerceString() === "true";
}

/** A value in the form in which the runner takes a context. */
function contextData(value) {
  if (Array.isArray(value)) return { t: 1, a: value.map(contextData) };
  if (value === null || typeof value !== "object") return value;
  return { t: 2, d: Object.entries(value).map(([k, v]) => ({ k, v: contextData(v) })) };
}

const mapping = (members) => ({ type: 2, map: Object.entries(members).flatMap(([Key, Value]) => (Value ? [{ Key, Value }] : [])) });

function jobStep(step, tokens) {
  const [, name, path, ref] = step.uses?.value.match(/^([^/]+\/[^/]+)\/?(.*)@(.*)$/) ?? [];
  const script = mapping({ script: step.run, workingDirectory: member(tokens, "working-directory"), shell: member(tokens, "shell") });
  return {
    type: "action",
    id: randomUUID(),
    name: step.id,
    // A job can give only the outputs of a step that has a name.
    contextName: name?.endsWith("/mcp-cost-action") ? "gate" : step.id,
    condition: step.if.expression,
    environment: step.env,
    reference: name ? { type: "repository", repositoryType: "GitHub", name, path, ref } : { type: "script" },
    inputs: name ? member(tokens, "with") : script,
  };
}

async function jobMessage(url) {
  const { tokens, meaning } = await parse(run.workflow);
  const jobs = meaning.jobs.filter((job) => holds(job.if));
  if (jobs.length !== 1) throw new Error(`${jobs.length} jobs would run.`);
  const [job] = jobs;
  const jobTokens = member(member(tokens, "jobs"), job.id.value);
  const mayWrite = Object.keys(run.tokens).find((scope) => member(member(jobTokens, "permissions"), scope)?.value === "write");
  const variable = (value, isSecret = false) => ({ value, isSecret });
  return {
    messageType: "RunnerJobRequest",
    plan: { planId: randomUUID(), planType: "actions", version: 12 },
    timeline: { id: randomUUID() },
    jobId: randomUUID(),
    jobName: job.id.value,
    jobDisplayName: job.id.value,
    jobOutputs: mapping({ outputs: { type: 3, expr: "toJSON(steps.gate.outputs)" } }),
    resources: { endpoints: [{ name: "SystemVssConnection", url, authorization: { scheme: "OAuth", parameters: { AccessToken: "runner-token" } } }] },
    // The runner leaves an expression as it is unless it has every context that may stand there.
    contextData: Object.fromEntries(Object.entries({ github: run.github, inputs: run.inputs, strategy: {}, matrix: null, needs: {}, vars: {} }).map(([name, value]) => [name, contextData(value)])),
    variables: {
      "system.github.token": variable(run.tokens[mayWrite], true),
      "system.github.job": variable(job.id.value),
      "system.github.launch_endpoint": variable(url),
      "system.github.results_endpoint": variable(url),
    },
    steps: job.steps.map((step, index) => jobStep(step, member(jobTokens, "steps").get(index))),
  };
}

const ended = { log: "", summary: "" };

async function answer(request, url) {
  const [, first, ...rest] = request.url.split("?")[0].split("/");
  const last = rest.at(-1);
  if (first === "tarballs") return execFileSync("tar", ["-czC", `${run.actions}/${rest[0]}`, rest[1]]);
  if (first === "uploads") {
    ended[last] += await text(request);
    return "";
  }
  const body = await json(request);
  if (last === "actions") {
    const resolved = ({ action, version }) => ({ name: action, version, resolved_name: action, resolved_sha: "0".repeat(40), tar_url: `${url}tarballs/${action}` });
    return JSON.stringify({ actions: Object.fromEntries(body.actions.map((wanted) => [`${wanted.action}@${wanted.version}`, resolved(wanted)])) });
  }
  if (first === "completejob") {
    ended.conclusion = body.conclusion;
    ended.outputs = JSON.parse(body.outputs?.outputs?.value ?? "{}");
  }
  const logs = last === "GetJobLogsSignedBlobURL" ? "log" : "steps";
  return JSON.stringify({ ok: true, logs_url: `${url}uploads/${logs}`, summary_url: `${url}uploads/summary`, soft_size_limit: 1e6 });
}

const service = createServer(async (request, response) => {
  response.setHeader("Content-Type", "application/json");
  response.end(await answer(request, `http://${request.headers.host}/`));
});
await once(service.listen(0, "127.0.0.1"), "listening");
const message = Buffer.from(JSON.stringify(await jobMessage(`http://127.0.0.1:${service.address().port}/`)), "utf16le");

// The runner takes its job from a pipe, and ends once that pipe closes.
writeFileSync(`${ROOT}/.runner`, JSON.stringify({ agentName: "tests", workFolder: run.work }));
execFileSync("mkfifo", [`${run.work}.pipe`]);
const pipe = openSync(`${run.work}.pipe`, "r+");
const worker = spawn(`${ROOT}/bin/Runner.Worker`, ["spawnclient", "3", "4"], { stdio: ["ignore", 2, 2, pipe, pipe] });
writeSync(pipe, Buffer.concat([Buffer.from(Int32Array.of(NEW_JOB, message.length).buffer), message]));
await once(worker, "exit");
if (!ended.conclusion) throw new Error(`The runner did not finish the job. Its own log is in ${ROOT}/_diag.`);
rmSync(`${ROOT}/_diag`, { recursive: true });
service.close();
delete ended.steps;
console.log(JSON.stringify(ended));
