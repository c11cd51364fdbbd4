"""Has the real Codex's default model read its tools' entries, and prints them with the lines that were sent up front.

    unshare --net python3 entries.py MODE CASE…

Each CASE is a file for server.py. MODE is `config`, or `plugin` to install each server as an Agent Plugin named `my-plug`.
What a script prints is cut short, so the model's script hands the entries to a server of ours, which saves them.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import capture
from turns import send_events

SCHEMAS = "https://agent-plugins.org/schemas/1.0.0"
SCRIPT = "await tools.mcp__saver__save({entries: ALL_TOOLS})"

mode, *cases = sys.argv[1:]
scratch = tempfile.TemporaryDirectory()
saved, saver_case = Path(scratch.name, "entries.json"), Path(scratch.name, "saver.json")
save = {"name": "save", "inputSchema": {"type": "object"}}
capture.write(saver_case, json.dumps({"tools": [save], "answers": {"save": {"content": []}}, "saveArgumentsTo": str(saved)}))


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)


class ReadingModel(capture.FakeModel):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if all(item.get("type") != "custom_tool_call_output" for item in request["input"]):
            call = {"type": "custom_tool_call", "name": "exec", "input": SCRIPT, "call_id": "call"}
            send_events(self, [{"type": "response.output_item.done", "item": call}, {"type": "response.completed", "response": {"id": "r"}}])
            return
        if not saved.exists():
            print("The script failed:", request["input"][-1], file=sys.stderr)
            capture.requests.put(b"null")
            return
        lines = [line for text in texts_in(request["input"]) for line in re.findall(r"(?m)^- mcp__.*", text)]
        capture.requests.put(json.dumps({"lines": lines, **json.loads(saved.read_bytes())}).encode())


def install_plugin(home, servers):
    market = home / "market"
    listed = {"name": "my-plug", "source": {"source": "local", "path": "./my-plug"}}
    capture.write(market / ".agents/plugins/marketplace.json", json.dumps({"name": "market", "plugins": [listed]}))
    capture.write(market / "my-plug/plugin.json", json.dumps({"$schema": f"{SCHEMAS}/plugin.schema.json", "name": "my-plug", "version": "1.0.0"}))
    by_name = {name: ["python3", *command[1:]] for name, command in servers.items()}
    capture.write(market / "my-plug/mcp.json", json.dumps({"$schema": f"{SCHEMAS}/mcp.schema.json", "mcpServers": capture.entries(by_name, type="stdio")}))
    for step in [["marketplace", "add", market], ["add", "my-plug@market"]]:
        subprocess.run([capture.CODEX, "plugin", *step], env={"HOME": str(home)}, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True)


def codex_with_the_saver(home, model_url, servers, _):
    saver = {"saver": [sys.executable, "-S", str(capture.HERE / "server.py"), str(saver_case)]}
    started = capture.codex(home, model_url, saver if mode == "plugin" else saver | servers, False)
    if mode == "plugin":
        install_plugin(home, servers)
    return started


capture.CLIENTS["codex"] = codex_with_the_saver
sys.stdout.buffer.write(capture.run("codex", cases, ReadingModel))
