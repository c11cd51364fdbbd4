import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { calendar } from "./calendar.js";

serveStdio(() => calendar(McpServer));
