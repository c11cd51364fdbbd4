"""An MCP server on stdio that serves the case in the file that it is given.

A case has `tools`, and may have `instructions`, `pageSize`, `lastCursor` and `capabilities`. With `revision` it
speaks that revision of MCP alone. `answers` holds the result of a call of each tool, and the file
`saveArgumentsTo` gets the arguments of the last call.
"""

import json
import sys

NEWEST = "2026-07-28"

with open(sys.argv[1], encoding="utf-8") as file:
    case = json.load(file)
SERVER = {"name": "my-srv", "version": "1"}
is_newest = case.get("revision") == NEWEST


def opening():
    instructions = {"instructions": case["instructions"]} if "instructions" in case else {}
    return {"capabilities": case.get("capabilities", {"tools": {}}), **instructions}


def initialize(params):
    return {"protocolVersion": case.get("revision", params["protocolVersion"]), "serverInfo": SERVER, **opening()}


def discover(_):
    return {"supportedVersions": [NEWEST], "_meta": {"io.modelcontextprotocol/serverInfo": SERVER}, **opening()}


def list_tools(params):
    start = int(params.get("cursor") or 0)
    end = start + case.get("pageSize", len(case["tools"]))
    page = {"tools": case["tools"][start:end]}
    if end < len(case["tools"]):
        page["nextCursor"] = str(end)
    elif "lastCursor" in case:
        page["nextCursor"] = case["lastCursor"]
    return page


def call_tool(params):
    if "saveArgumentsTo" in case:
        with open(case["saveArgumentsTo"], "w", encoding="utf-8") as saved:
            json.dump(params["arguments"], saved)
    return case["answers"][params["name"]]


handlers = {"tools/list": list_tools, "tools/call": call_tool}
handlers |= {"server/discover": discover} if is_newest else {"initialize": initialize}
envelope = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"} if is_newest else {}
for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request or "method" not in request:
        continue
    answer = {"jsonrpc": "2.0", "id": request["id"]}
    if request["method"] in handlers:
        answer["result"] = handlers[request["method"]](request.get("params") or {}) | envelope
    else:
        answer["error"] = {"code": -32601, "message": "Method not found"}
    print(json.dumps(answer), flush=True)
