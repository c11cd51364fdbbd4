"""A server on either major of the Python SDK. Its argument is the transport."""

import os
import sys
from importlib.metadata import version

transport = {"http": "streamable-http"}.get(sys.argv[-1], sys.argv[-1])
address = {"port": int(os.environ["PORT"])} if "PORT" in os.environ else {}

if version("mcp").startswith("1."):
    from mcp.server.fastmcp import FastMCP

    server = FastMCP("sdk", instructions="Be brief.", **address)
    address = {}
else:
    from mcp.server.mcpserver import MCPServer

    server = MCPServer("sdk", instructions="Be brief.")


@server.tool()
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


@server.tool()
def greet(name: str) -> str:
    """Says « hello »."""
    return f"Hello, {name}"


server.run(transport, **address)
