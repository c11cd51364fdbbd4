import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { calendar } from "./calendar.js";

await calendar(McpServer).connect(new StdioServerTransport());
