"""A server on FastMCP. With TRIM=off it lists its tools as the SDK writes them."""

import os

from events import create_event
from fastmcp import FastMCP
from trim import trim_tools

server = FastMCP("calendar")
server.add_tool(create_event)
if os.environ.get("TRIM") != "off":
    trim_tools(server)
# Showing the banner also looks for a newer release on the network.
server.run(show_banner=False)
