"""A server on the Python SDK 1. With TRIM=off it lists its tools as the SDK writes them."""

import os

from events import create_event
from mcp.server.fastmcp import FastMCP
from trim import trim_tools

server = FastMCP("calendar")
server.add_tool(create_event)
if os.environ.get("TRIM") != "off":
    trim_tools(server)
server.run()
