"""An MCP server on stdio that has one tool for each of its arguments."""

import json
import sys

tools = [{"name": name, "description": "A tool.", "inputSchema": {"type": "object"}} for name in sys.argv[1:]]
for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    if request["method"] == "initialize":
        server = {"name": "named-tools", "version": "1"}
        answer = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": server}}
    elif request["method"] == "tools/list":
        answer = {"result": {"tools": tools}}
    else:
        answer = {"error": {"code": -32601, "message": "Method not found"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
