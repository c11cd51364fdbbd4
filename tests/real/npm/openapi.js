// Checks recorded requests and answers against GitHub's own description of its REST API.
import { readFileSync } from "node:fs";
import Ajv from "ajv";
import addFormats from "ajv-formats";

const descriptionFile = new URL("node_modules/@octokit/openapi/generated/api.github.com.json", import.meta.url);

// OpenAPI 3.0 says `nullable` where JSON Schema needs a second branch.
function asJsonSchema(_key, value) {
  if (typeof value?.nullable !== "boolean") return value;
  const { nullable, ...schema } = value;
  return nullable ? { anyOf: [schema, { type: "null" }] } : schema;
}

const { paths, components } = JSON.parse(readFileSync(descriptionFile, "utf8"), asJsonSchema);
const ajv = addFormats(new Ajv({ strict: false, validateSchema: false, logger: false }));
ajv.addSchema({ paths, components: { schemas: components.schemas } }, "github");

function problemWith(value, keys) {
  const pointer = [...keys, "content", "application/json", "schema"].map((key) => encodeURIComponent(key.replaceAll("/", "~1")));
  const validate = ajv.getSchema(`github#/paths/${pointer.join("/")}`);
  if (!validate) return "is not described";
  return validate(value) ? undefined : ajv.errorsText(validate.errors);
}

for (const { method, route, status, request, response } of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  const operation = [route === "/user" ? route : `/repos/{owner}/{repo}${route}`, method.toLowerCase()];
  const problems = [
    paths[operation[0]]?.[operation[1]]?.responses[status] ? undefined : `has no status ${status}`,
    request && problemWith(request, [...operation, "requestBody"]),
    response && problemWith(response, [...operation, "responses", `${status}`]),
  ];
  for (const problem of problems.filter(Boolean)) {
    console.error(`${method} ${route}: ${problem}`);
    process.exitCode = 1;
  }
}
