// GitHub's own parser of workflows and actions. As a program, it checks the files that it is given.
import { readFileSync } from "node:fs";
import { register } from "node:module";

// The parser is published for bundlers, which import JSON without being told that it is JSON.
const importJson = `export const load = (url, context, next) => next(url, url.endsWith(".json") ? { ...context, importAttributes: { type: "json" } } : context);`;
register(`data:text/javascript,${encodeURIComponent(importJson)}`);
const { parseWorkflow, convertWorkflowTemplate, NoOperationTraceWriter } = await import("@actions/workflow-parser");
const { parseAction, convertActionTemplate } = await import("@actions/workflow-parser/actions/index");

/** The file's tokens and what they mean. It throws if GitHub would refuse the file. */
export async function parse(name) {
  const [read, convert] = name.endsWith("action.yml") ? [parseAction, convertActionTemplate] : [parseWorkflow, convertWorkflowTemplate];
  const { context, value: tokens } = read({ name, content: readFileSync(name, "utf8") }, new NoOperationTraceWriter());
  const meaning = tokens && (await convert(context, tokens));
  const errors = context.errors.getErrors().map((error) => error.message);
  if (errors.length > 0) throw new Error(errors.join("\n"));
  return { tokens, meaning };
}

if (process.argv[1] === import.meta.filename) {
  for (const name of process.argv.slice(2)) await parse(name);
}
