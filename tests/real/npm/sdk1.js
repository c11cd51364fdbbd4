// A server on the TypeScript SDK 1.x. Its argument is the transport.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { build } from "./tools.js";

const server = build(McpServer);
const listen = (handle) => createServer(handle).listen(process.env.PORT, "127.0.0.1");

if (process.argv[2] === "http") {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await server.connect(transport);
  listen((request, response) => transport.handleRequest(request, response));
} else if (process.argv[2] === "sse") {
  let transport;
  listen((request, response) => {
    if (request.method === "GET") return server.connect((transport = new SSEServerTransport("/messages", response)));
    if (request.url.startsWith("/messages")) return transport.handlePostMessage(request, response);
    return response.writeHead(405).end();
  });
} else {
  await server.connect(new StdioServerTransport());
}
