"""Has a real client call each tool of a case, and prints what it then sends to the model of each answer.

    unshare --net python3 answers.py CLIENT CASE [MODEL]

CASE is a file for server.py. The output has the text for each name in its `answers`.
Codex's default model calls a tool from a script, and another MODEL calls it itself. OpenCode 2's script returns the answer as it is.
"""

import json
import re
import sys
from pathlib import Path

import capture
from turns import anthropic_events, send_events

client, case, model = sys.argv[1], Path(sys.argv[2]), sys.argv[3:]
settings = json.loads(case.read_bytes())
names = list(settings["answers"])
PREFIX = {"claude-code": "mcp__my-srv__", "codex": "", "gemini-cli": "mcp_my-srv_", "opencode": "my-srv_", "opencode-2": "", "copilot-cli": "my-srv-"}[client]
sent = {}


def events(request, name):
    """One turn that calls the tool. A client may treat the answers of one turn as a whole, so each has its own."""
    call_id = f"call_{name}"
    if client == "codex":
        in_a_script = {"type": "custom_tool_call", "name": "exec", "input": f"text(await tools.mcp__my_srv__{name}({{}}))"}
        directly = {"type": "function_call", "namespace": "mcp__my_srv", "name": name, "arguments": "{}"}
        yield {"type": "response.output_item.done", "item": (directly if model else in_a_script) | {"call_id": call_id}}
        yield {"type": "response.completed", "response": {"id": "r"}}
    elif client == "gemini-cli":
        call = {"functionCall": {"id": call_id, "name": PREFIX + name, "args": {}}}
        yield {"candidates": [{"content": {"role": "model", "parts": [call]}, "finishReason": "STOP"}]}
    elif client == "opencode-2":
        yield from anthropic_events(request, [(call_id, "execute", {"code": f'return await tools["my-srv"].{name}({{}})'})])
    else:
        yield from anthropic_events(request, [(call_id, PREFIX + name, {})])


def results_in(value):
    """Each result in a request, with the id of its call."""
    if isinstance(value, list):
        for item in value:
            yield from results_in(item)
    elif isinstance(value, dict):
        if "tool_use_id" in value:
            yield value["tool_use_id"], value["content"]
        elif "call_id" in value and "output" in value:
            yield value["call_id"], value["output"]
        elif "functionResponse" in value:
            yield value["functionResponse"]["name"].replace(PREFIX, "call_"), value["functionResponse"]["response"].get("output", "")
        else:
            yield from results_in(list(value.values()))


def text_of(result):
    return result if isinstance(result, str) else "\n".join(block.get("text", "") for block in result)


class CallingModel(capture.FakeModel):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if re.search("count_?tokens", self.path, re.IGNORECASE):
            self.send_error(400)
            return
        for call_id, result in results_in(request):
            sent.setdefault(call_id.removeprefix("call_"), text_of(result))
        if len(sent) == len(names) and "home" in settings:
            # The client then ends by itself, and so finishes its transcript.
            self.send_error(400)
        elif len(sent) == len(names):
            capture.requests.put(json.dumps(sent).encode())
        else:
            send_events(self, events(request, names[len(sent)]))


def with_the_model(command, _):
    if model:
        command[-1:-1] = ["-m", *model]


sys.stdout.buffer.write(capture.run(client, [case], CallingModel, loads_all=client == "claude-code", adjust=with_the_model))
