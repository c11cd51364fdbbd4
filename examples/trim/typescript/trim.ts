// Trims the tool list of a server on the TypeScript SDK. Save this as trim.ts, and call it
// before the server connects:
//
//   import { trimTools } from "./trim.js";
//   trimTools(server);
//
// The server checks calls as it did before. Two more cuts are your call:
// `{ dropVendorKeywords: true }` (vendor-keyword) and `{ dropOutputDescriptions: true }` (output-descriptions).

type Schema = Record<string, unknown>;
type Message = { result?: { tools?: { description?: string; inputSchema: Schema; outputSchema?: Schema }[] } };
type Transport = { send(message: object, options?: object): Promise<void> };
type Server = { connect(transport: Transport): Promise<void> };

// How the patterns start that zod 4 writes beside a `format`. One that you wrote stays.
const generatedPatterns = [
  String.raw`^(?:(?:\d\d[2468][048]|`,
  String.raw`^P(?:(\d+W)|`,
  String.raw`^(?!\.)(?!.*\.\.)`,
  String.raw`^(?:[A-Za-z0-9_'+\-]+\.)*`,
  "^([0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[1-8]",
  "^([0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-",
  "^(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|",
  "^(([0-9a-fA-F]{1,4}:){7}",
  "^(?=.{1,253}",
  "^$|^(?:[0-9a-zA-Z+/]{4})*",
];

function* subschemas(value: unknown): Generator<Schema> {
  if (typeof value !== "object" || value === null) return;
  const schema = value as Schema;
  yield schema;
  for (const key of ["properties", "patternProperties", "$defs", "definitions"]) {
    for (const child of Object.values(schema[key] ?? {})) yield* subschemas(child);
  }
  for (const key of ["items", "prefixItems", "additionalProperties", "propertyNames", "anyOf", "oneOf", "allOf"]) {
    for (const child of [schema[key]].flat()) yield* subschemas(child);
  }
}

// Draft 7 has its own way to write a tuple, and ignores a rule that stands beside a `$ref`.
function needsItsDialect(schema: Schema): boolean {
  const hasRule = Object.keys(schema).some((key) => !["$ref", "description", "title", "default"].includes(key));
  return Array.isArray(schema.items) || ("$ref" in schema && hasRule);
}

// A template string keeps the indentation of the code around it.
function dedent(text: string): string {
  if (text === text.trim()) return text;
  const lines = text.trimEnd().split("\n");
  const indented = lines.slice(/^\s/.test(text) ? 0 : 1).filter((line) => line.trim());
  const margin = Math.min(1000, ...indented.map((line) => line.length - line.trimStart().length));
  return lines.map((line) => line.replace(new RegExp(`^[ \\t]{0,${margin}}`), "")).join("\n").trim();
}

function trimSchema(root: Schema, dropVendorKeywords: boolean, dropDescriptions: boolean): void {
  const schemas = [...subschemas(root)];
  if (!schemas.some(needsItsDialect)) delete root.$schema;
  for (const schema of schemas) {
    if (schema.format && generatedPatterns.some((start) => String(schema.pattern).startsWith(start))) delete schema.pattern;
    if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
    if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
    if (schema.type && Array.isArray(schema.required) && schema.required.length === 0) delete schema.required;
    if (schema.type && schema.additionalProperties === true) delete schema.additionalProperties;
    if (typeof schema.description === "string") schema.description = dedent(schema.description);
    if (dropDescriptions || schema.description === "") delete schema.description;
    for (const key of Object.keys(schema)) {
      if (dropVendorKeywords && key.startsWith("x-") && key !== "x-mcp-header") delete schema[key];
    }
  }
}

export function trimTools(server: Server, { dropVendorKeywords = false, dropOutputDescriptions = false } = {}): void {
  const connect = server.connect.bind(server);
  server.connect = (transport) => {
    const send = transport.send.bind(transport);
    transport.send = (message: Message, options) => {
      if (!Array.isArray(message.result?.tools)) return send(message, options);
      const copy: Message = JSON.parse(JSON.stringify(message));
      for (const tool of copy.result?.tools ?? []) {
        if (tool.description) tool.description = dedent(tool.description);
        trimSchema(tool.inputSchema, dropVendorKeywords, false);
        if (tool.outputSchema) trimSchema(tool.outputSchema, dropVendorKeywords, dropOutputDescriptions);
      }
      return send(copy, options);
    };
    return connect(transport);
  };
}
