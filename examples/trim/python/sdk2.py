"""A server on the Python SDK 2. With TRIM=off it lists its tools as the SDK writes them."""

import os

from events import create_event
from mcp.server.mcpserver import MCPServer
from mcp.types import Tool
from trim import dedent, trim_schema


class TrimmedServer(MCPServer):
    drop_nulls = False
    drop_output_descriptions = False

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.description = tool.description and dedent(tool.description)
            tool.input_schema = trim_schema(tool.input_schema, drop_nulls=self.drop_nulls)
            if tool.output_schema:
                tool.output_schema = trim_schema(tool.output_schema, drop_descriptions=self.drop_output_descriptions)
        return tools


server = MCPServer("calendar") if os.environ.get("TRIM") == "off" else TrimmedServer("calendar")
server.add_tool(create_event)
server.run()
