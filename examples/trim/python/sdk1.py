"""A server on the Python SDK 1. With TRIM=off it lists its tools as the SDK writes them."""

import os

from events import create_event
from mcp.server.fastmcp import FastMCP
from mcp.types import Tool
from trim import dedent, trim_schema


class TrimmedServer(FastMCP):
    drop_nulls = False
    drop_output_descriptions = False

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.description = tool.description and dedent(tool.description)
            tool.inputSchema = trim_schema(tool.inputSchema, drop_nulls=self.drop_nulls)
            # Early releases of SDK 1 have no output schemas.
            if getattr(tool, "outputSchema", None):
                tool.outputSchema = trim_schema(tool.outputSchema, drop_descriptions=self.drop_output_descriptions)
        return tools


server = FastMCP("calendar") if os.environ.get("TRIM") == "off" else TrimmedServer("calendar")
server.add_tool(create_event)
server.run()
