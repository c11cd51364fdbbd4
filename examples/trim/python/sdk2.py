"""A server on the Python SDK 2. With TRIM=off it lists its tools as the SDK writes them."""

import os

from events import create_event
from mcp.server.mcpserver import MCPServer
from trim import trim_tools

server = MCPServer("calendar")
server.add_tool(create_event)
if os.environ.get("TRIM") != "off":
    trim_tools(server)
server.run()
