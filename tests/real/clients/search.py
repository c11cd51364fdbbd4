"""Has a real client run searches, and prints the names that each one returns, best first.

    unshare --net python3 search.py CLIENT CASE

CASE is a file for server.py that also has `queries`. A fake model asks for all of them in one turn.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import capture

client, case = sys.argv[1], Path(sys.argv[2]).resolve()
queries = json.loads(case.read_text(encoding="utf-8"))["queries"]


def claude_code_turn():
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": {"input_tokens": 1, "output_tokens": 1}}
    yield {"type": "message_start", "message": message}
    for index, query in enumerate(queries):
        call = {"type": "tool_use", "id": f"call_{index}", "name": "ToolSearch", "input": {}}
        yield {"type": "content_block_start", "index": index, "content_block": call}
        yield {"type": "content_block_delta", "index": index, "delta": {"type": "input_json_delta", "partial_json": json.dumps({"query": query})}}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 1}}
    yield {"type": "message_stop"}


def claude_code_results(request):
    results = {}
    for message in request["messages"]:
        for block in message["content"]:
            if isinstance(block, dict) and block["type"] == "tool_result":
                results[block["tool_use_id"]] = [part["tool_name"] for part in block["content"] if isinstance(part, dict) and "tool_name" in part]
    return results


def codex_turn():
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
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in turn():
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


model_url = capture.start_model(SearchingModel)
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    home, work = Path(folder, "home"), Path(folder, "work")
    work.mkdir()
    server = [sys.executable, str(capture.HERE / "server.py"), str(case)]
    if client == "codex":
        command, variables = capture.codex(home, model_url, server, False)
        command[-1:-1] = ["-m", "gpt-5.5"]
    else:
        command, variables = capture.claude_code(home, model_url, server, False)
        variables["ENABLE_TOOL_SEARCH"] = "true"
    variables |= {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": folder}
    sys.stdout.buffer.write(capture.first_request(command, work, variables))
