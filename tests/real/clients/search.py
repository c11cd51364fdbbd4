"""Has a real client run searches, and prints the names that each one returns, best first.

    unshare --net python3 search.py CLIENT CASE

CASE is a file for server.py that also has `queries`. A fake model asks for all of them in one turn.
"""

import json
import sys
from pathlib import Path

import capture
from turns import anthropic_events, send_events

client, case = sys.argv[1], Path(sys.argv[2]).resolve()
queries = json.loads(case.read_text(encoding="utf-8"))["queries"]


def claude_code_turn(request):
    return anthropic_events(request, [(f"call_{index}", "ToolSearch", {"query": query}) for index, query in enumerate(queries)])


def claude_code_results(request):
    results = {}
    for message in request["messages"]:
        for block in message["content"]:
            if isinstance(block, dict) and block["type"] == "tool_result":
                results[block["tool_use_id"]] = [part["tool_name"] for part in block["content"] if isinstance(part, dict) and "tool_name" in part]
    return results


def codex_turn(_):
    for index, query in enumerate(queries):
        call = {"type": "tool_search_call", "call_id": f"call_{index}", "execution": "client", "arguments": {"query": query}}
        yield {"type": "response.output_item.done", "item": call}
    yield {"type": "response.completed", "response": {"id": "r"}}


def codex_results(request):
    """Codex groups its hits by namespace, so only the order within one is the rank's."""
    outputs = [item for item in request["input"] if item.get("type") == "tool_search_output"]
    return {item["call_id"]: [f"{space['name']}.{tool['name']}" for space in item["tools"] for tool in space.get("tools", [space])] for item in outputs}


turn, results_in = {"claude-code": (claude_code_turn, claude_code_results), "codex": (codex_turn, codex_results)}[client]


class SearchingModel(capture.FakeModel):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not request.get("tools"):
            self.send_error(400)
        elif results := results_in(request):
            capture.requests.put(json.dumps([results[f"call_{index}"] for index in range(len(queries))]).encode())
        else:
            send_events(self, turn(request))


def with_search(command, variables):
    if client == "codex":
        command[-1:-1] = ["-m", "gpt-5.5"]
    else:
        variables["ENABLE_TOOL_SEARCH"] = "true"


sys.stdout.buffer.write(capture.run(client, [case], SearchingModel, adjust=with_search))
