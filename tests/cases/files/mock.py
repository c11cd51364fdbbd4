"""A stdio MCP server with three tools, of 115 tokens."""

import json
import sys


def tool(name, text):
    return {
        "name": name,
        "description": text,
        "inputSchema": {"type": "object", "properties": {"plot": {"type": "string"}}, "required": ["plot"]},
    }


TOOLS = [
    tool("list_beds", "List the beds of one garden plot."),
    tool("water_plot", "Water every bed of one garden plot."),
    tool("clear_plot", "Pull up every plant of one garden plot."),
]
for line in sys.stdin:
    m = json.loads(line)
    if "id" not in m:
        continue
    r = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "garden", "version": "1"}},
        "tools/list": {"tools": TOOLS},
    }.get(m["method"])
    body = {"result": r} if r else {"error": {"code": -32601, "message": "no such method"}}
    print(json.dumps({"jsonrpc": "2.0", "id": m["id"], **body}), flush=True)
