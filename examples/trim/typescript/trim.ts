import { z } from "zod";

type Schema = Record<string, unknown>;
type Message = { result?: { tools?: { inputSchema: Schema; outputSchema?: Schema }[] } };
type Transport = { send(message: object, options?: object): Promise<void> };
type Server = { connect(transport: Transport): Promise<void> };

// Only zod's own patterns are dropped, so one that you wrote stays.
const formats = [z.email(), z.uuid(), z.guid(), z.ipv4(), z.ipv6(), z.hostname(), z.base64()];
const times = [z.iso.date(), z.iso.duration(), z.iso.datetime(), z.iso.datetime({ offset: true })];
const generated = new Set<unknown>([...formats, ...times].map((type) => z.toJSONSchema(type).pattern));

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

function trimSchema(root: Schema, dropDescriptions: boolean): void {
  const schemas = [...subschemas(root)];
  if (!schemas.some(needsItsDialect)) delete root.$schema;
  for (const schema of schemas) {
    if (schema.format && generated.has(schema.pattern)) delete schema.pattern;
    if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
    if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
    if (Array.isArray(schema.required) && schema.required.length === 0 && schema.type) delete schema.required;
    if (dropDescriptions) delete schema.description;
  }
}

export function trimTools(server: Server, { dropOutputDescriptions = false } = {}): void {
  const connect = server.connect.bind(server);
  server.connect = (transport) => {
    const send = transport.send.bind(transport);
    transport.send = (message: Message, options) => {
      if (!Array.isArray(message.result?.tools)) return send(message, options);
      const copy: Message = JSON.parse(JSON.stringify(message));
      for (const tool of copy.result?.tools ?? []) {
        trimSchema(tool.inputSchema, false);
        if (tool.outputSchema) trimSchema(tool.outputSchema, dropOutputDescriptions);
      }
      return send(copy, options);
    };
    return connect(transport);
  };
}
