// The same two tools for both majors of the TypeScript SDK.
import { z } from "zod";

export function build(McpServer) {
  const server = new McpServer({ name: "sdk", version: "1.0.0" }, { instructions: "Be brief." });
  const answer = (text) => ({ content: [{ type: "text", text }] });
  const add = { description: "Adds two numbers.", inputSchema: z.object({ a: z.number(), b: z.number() }) };
  server.registerTool("add", add, ({ a, b }) => answer(`${a + b}`));
  const greet = { description: "Says « hello ».", inputSchema: z.object({ name: z.string() }) };
  server.registerTool("greet", greet, ({ name }) => answer(`Hello, ${name}`));
  return server;
}
