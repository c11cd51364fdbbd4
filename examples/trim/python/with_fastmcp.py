"""A server on FastMCP. With TRIM=off it lists its tools as FastMCP writes them."""

import os
from collections.abc import Sequence
from typing import Any

from events import create_event
from fastmcp import FastMCP
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import Tool
from trim import trim_schema


class TrimTools(Middleware):
    drop_nulls = False
    drop_output_descriptions = False

    async def on_list_tools(self, context: MiddlewareContext[Any], call_next: CallNext[Any, Sequence[Tool]]) -> Sequence[Tool]:
        # Calls use the originals, so only copies are changed.
        tools = [tool.model_copy() for tool in await call_next(context)]
        for tool in tools:
            tool.parameters = trim_schema(tool.parameters, drop_nulls=self.drop_nulls)
            if tool.output_schema:
                tool.output_schema = trim_schema(tool.output_schema, drop_descriptions=self.drop_output_descriptions)
        return tools


server = FastMCP("calendar")
server.add_tool(create_event)
if os.environ.get("TRIM") != "off":
    server.add_middleware(TrimTools())
# Showing the banner also looks for a newer release on the network.
server.run(show_banner=False)
