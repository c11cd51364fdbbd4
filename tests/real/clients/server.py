"""An MCP server on stdio that serves the case in the file that it is given.

A case has `tools`, and may have `instructions`, `pageSize`, `lastCursor` and `capabilities`.
"""

import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    case = json.load(file)


def initialize(params):
    result = {
        "protocolVersion": params["protocolVersion"],
        "capabilities": case.get("capabilities", {"tools": {}}),
        "serverInfo": {"name": "my-srv", "version": "1"},
    }
    if case.get("instructions"):
        result["instructions"] = case["instructions"]
    return result


def list_tools(params):
    start = int(params.get("cursor") or 0)
    end = start + case.get("pageSize", len(case["tools"]))
    page = {"tools": case["tools"][start:end]}
    if end < len(case["tools"]):
        page["nextCursor"] = str(end)
    elif "lastCursor" in case:
        page["nextCursor"] = case["lastCursor"]
    return page


handlers = {"initialize": initialize, "tools/list": list_tools}
for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request or "method" not in request:
        continue
    answer = {"jsonrpc": "2.0", "id": request["id"]}
    if request["method"] in handlers:
        answer["result"] = handlers[request["method"]](request.get("params") or {})
    else:
        answer["error"] = {"code": -32601, "message": "Method not found"}
    print(json.dumps(answer), flush=True)
