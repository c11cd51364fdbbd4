// A server on the TypeScript SDK 2.x, which speaks both eras. Its argument is the transport.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer, createMcpHandler } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { build } from "./tools.js";

if (process.argv[2] === "http") {
  createServer(toNodeHandler(createMcpHandler(() => build(McpServer)))).listen(process.env.PORT, "127.0.0.1");
} else {
  serveStdio(() => build(McpServer));
}
