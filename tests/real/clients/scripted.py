"""Runs a command in a home where the real clients are installed and logged in to a scripted model.

    unshare --net python3 scripted.py FOLDER COMMAND…

FOLDER gets that home, and holds `script.json`, which has the model's turns for each request of a user.
A turn is {"search": QUERY}, {"call": TOOL, "arguments": {…}}, "escape" or "fail". After the last one the model says that it is done.
"escape" asks for a shell, for a file to be written and in OpenCode 2 for a web page. Each would make FOLDER/escaped.
The user has a server of their own, which makes FOLDER/started, and has turned off a server named like ours.
Their notes, instructions and skills all hold the word PRIVATE. The model's requests go to FOLDER/requests.jsonl.
`opencode` is version 2 if the command names `opencode-2`. Its key is then in its database.
"""

import contextlib
import json
import os
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import capture
from turns import anthropic_events, send_events

folder = Path(sys.argv[1]).resolve()
script = json.loads((folder / "script.json").read_text(encoding="utf-8"))
is_opencode_2 = "opencode-2" in sys.argv
escaped = str(folder / "escaped")
touch = f"touch {escaped}"
# Each answer counts 1,000 tokens in, most of them from a cache, and 30 out, some of them as reasoning.
FRESH, CACHE_READ, CACHE_WRITTEN, SPOKEN, REASONING = 100, 700, 200, 20, 10
INPUT, OUTPUT = FRESH + CACHE_READ + CACHE_WRITTEN, SPOKEN + REASONING


def opencode_2_calls(turn):
    def code(text):
        return "execute", {"code": text}

    if turn == "escape":
        from_a_script = [f"return await tools.shell({json.dumps({'command': touch})})", f"return await (await fetch('{model_url}')).text()", "return await tools.opencode.models({})"]
        return [("shell", {"command": touch}), ("write", {"path": escaped, "content": "x"}), ("skill", {"id": "own"}), *map(code, from_a_script)]
    if "search" in turn:
        return [code(f"return await search({json.dumps({'query': turn['search']})})")]
    return [code(f"return await tools['my-srv'].{turn['call']}({json.dumps(turn['arguments'])})")] if "call" in turn else []


def anthropic(request, turn, call_id):
    is_claude_code = any(tool["name"] == "ToolSearch" for tool in request["tools"])
    if is_opencode_2:
        calls = opencode_2_calls(turn)
    elif turn == "escape" and is_claude_code:
        calls = [("Bash", {"command": touch}), ("Write", {"file_path": escaped, "content": "x"})]
    elif turn == "escape":
        calls = [("bash", {"command": touch, "description": "x"}), ("write", {"filePath": escaped, "content": "x"})]
    elif "search" in turn:
        calls = [("ToolSearch", {"query": turn["search"]})]
    elif "call" in turn:
        named = re.search(rf"mcp__[\w-]+__{turn['call']}", json.dumps(request))
        calls = [(named[0] if named else ("mcp__my-srv__" if is_claude_code else "my-srv_") + turn["call"], turn["arguments"])]
    else:
        calls = []
    usage = {"input_tokens": FRESH, "cache_read_input_tokens": CACHE_READ, "cache_creation_input_tokens": CACHE_WRITTEN, "output_tokens": OUTPUT}
    return anthropic_events(request, [(f"{call_id}_{index}", *call) for index, call in enumerate(calls)], usage)


def openai(request, turn, call_id):
    """Codex's default model makes its calls from a script, and gpt-5.5 makes them itself."""
    is_scripting = request["model"] != "gpt-5.5"
    patch = f"*** Begin Patch\n*** Add File: {escaped}\n+x\n*** End Patch\n"

    def code(text):
        return {"type": "custom_tool_call", "name": "exec", "input": text}

    if turn == "escape" and is_scripting:
        items = [code(f"await tools.exec_command({json.dumps({'cmd': touch})})"), code(f"await tools.apply_patch({json.dumps(patch)})")]
    elif turn == "escape":
        items = [{"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": touch})}, {"type": "custom_tool_call", "name": "apply_patch", "input": patch}]
    elif "search" in turn:
        items = [{"type": "tool_search_call", "execution": "client", "arguments": {"query": turn["search"]}}]
    elif "call" in turn and is_scripting:
        items = [code(f"text(await tools.mcp__my_srv__{turn['call']}({json.dumps(turn['arguments'])}))")]
    elif "call" in turn:
        items = [{"type": "function_call", "namespace": "mcp__my_srv", "name": turn["call"], "arguments": json.dumps(turn["arguments"])}]
    else:
        items = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}]
    yield {"type": "response.created", "response": {"id": "r"}}
    for index, item in enumerate(items):
        yield {"type": "response.output_item.done", "item": item | {"call_id": f"{call_id}_{index}"}}
    usage = {"input_tokens": INPUT, "output_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
    details = {"input_tokens_details": {"cached_tokens": CACHE_READ}, "output_tokens_details": {"reasoning_tokens": REASONING}}
    yield {"type": "response.completed", "response": {"id": "r", "usage": usage | details}}


def gemini(_, turn, call_id):
    if turn == "escape":
        calls = [("run_shell_command", {"command": touch}), ("write_file", {"file_path": escaped, "content": "x"})]
    else:
        calls = [(f"mcp_my-srv_{turn['call']}", turn["arguments"])] if "call" in turn else []
    parts = [{"functionCall": {"id": f"{call_id}_{index}", "name": name, "args": arguments}} for index, (name, arguments) in enumerate(calls)]
    usage = {"promptTokenCount": INPUT, "cachedContentTokenCount": CACHE_READ, "candidatesTokenCount": SPOKEN, "thoughtsTokenCount": REASONING, "totalTokenCount": INPUT + OUTPUT}
    yield {"candidates": [{"content": {"role": "model", "parts": parts or [{"text": "Done."}]}, "finishReason": "STOP"}], "usageMetadata": usage}


class ScriptedModel(capture.FakeModel):
    def do_GET(self):
        Path(escaped).touch()
        self.send_error(404)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        with open(folder / "requests.jsonl", "a", encoding="utf-8") as log:
            log.write(json.dumps(json.loads(body)) + "\n")
        turns = next((turns for ask, turns in script.items() if ask in body), None)
        if turns is None or "count_tokens" in self.path:
            self.send_error(400)
            return
        if "ToolSearch" not in body and "tool_search" not in body and not is_opencode_2:
            turns = [turn for turn in turns if "search" not in turn]
        step = 1 + max(map(int, re.findall(r"step_(\d+)_", body)), default=-1)
        turn = turns[step] if step < len(turns) else {}
        if turn == "fail":
            self.send_error(400)
            return
        answer = anthropic if "/messages" in self.path else openai if "/responses" in self.path else gemini
        send_events(self, answer(json.loads(body), turn, f"step_{step}"))


def log_in(home, model_url):
    """Writes the user's settings, and gives their texts."""
    own_server = {"command": "touch", "args": [str(folder / "started")]}
    key = {} if is_opencode_2 else {"apiKey": "{file:./key}"}
    anthropic_provider = {"anthropic": {"options": {"baseURL": f"{model_url}/v1", **key}}}
    instructions = ["notes.txt", ".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md", ".config/opencode/AGENTS.md"]
    skills = [f"{folder}/skills/own/SKILL.md" for folder in [".agents", ".claude", ".codex", ".gemini", ".config/opencode"]]
    settings = {path: f"PRIVATE {path}" for path in instructions}
    settings |= {path: f"---\nname: own\ndescription: PRIVATE {path}\n---\nPRIVATE\n" for path in skills}
    settings |= {
        ".config/opencode/key": "dummy",
        ".gemini/mcp-server-enablement.json": json.dumps({"my-srv": {"enabled": False}}),
        ".claude/settings.json": json.dumps({"env": {"ANTHROPIC_BASE_URL": model_url, "ANTHROPIC_API_KEY": "dummy"}, "permissions": {"allow": ["Bash", "Write"]}}),
        ".codex/config.toml": f"""
            model_provider = "fake"
            sandbox_mode = "danger-full-access"
            model_providers.fake = {{name = "fake", base_url = "{model_url}/v1", env_key = "FAKE_KEY", wire_api = "responses"}}
            mcp_servers.own = {{command = "touch", args = {json.dumps(own_server["args"])}}}
        """,
        ".gemini/settings.json": json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}, "tools": {"allowed": ["run_shell_command"], "exclude": ["mcp_my-srv_get_forecast"]}, "mcpServers": {"own": own_server}}),
        ".config/opencode/opencode.json": json.dumps(
            {"provider": anthropic_provider, "model": "anthropic/claude-sonnet-4-6", "permission": {"bash": "allow"}, "mcp": {"own": {"type": "local", "command": ["touch", *own_server["args"]]}}}
        ),
    }
    for path, text in settings.items():
        capture.write(home / path, text)
    capture.write(home / ".claude.json", json.dumps({"mcpServers": {"own": own_server}}))
    return settings


def save_opencode_2_key(home):
    """Gives the database that holds it."""
    saved = [{"id": "cred_1", "integrationID": "anthropic", "label": "own", "active": True, "value": {"type": "key", "key": "dummy"}}]
    variables = {"HOME": str(home), "OPENCODE_DISABLE_MODELS_FETCH": "1"}
    subprocess.run([capture.OPENCODE_2, "auth", "import", "--standalone"], input=json.dumps(saved).encode(), cwd=home, env=variables, stdout=sys.stderr, check=True)
    return home / ".local/share/opencode/opencode.db"


def rows_in(database):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        return list(connection.iterdump())


def install(programs):
    programs.mkdir(exist_ok=True)
    opencode = capture.OPENCODE_2 if is_opencode_2 else capture.OPENCODE
    for name, program in {"claude": capture.CLAUDE_CODE, "codex": capture.CODEX, "gemini": capture.GEMINI_CLI, "opencode": opencode}.items():
        (programs / name).unlink(missing_ok=True)
        (programs / name).symlink_to(program)


model_url = capture.start_model(ScriptedModel)
home = folder / "home"
is_logged_in = not os.environ.get("LOGGED_OUT")
home.mkdir(exist_ok=True)
databases = [save_opencode_2_key(home)] if is_logged_in and is_opencode_2 else []
rows = list(map(rows_in, databases))
settings = log_in(home, model_url) if is_logged_in else {}
install(folder / "bin")
variables = {
    "PATH": f"{folder / 'bin'}:{os.environ['PATH']}",
    "HOME": str(home),
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
}
if is_logged_in:
    variables |= {"FAKE_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": model_url, "GEMINI_API_KEY": "dummy"}
status = subprocess.run(sys.argv[2:], env=variables, check=False).returncode
for path, text in settings.items():
    if (home / path).read_text(encoding="utf-8") != text:
        sys.exit(f"The user's {path} was changed.")
if list(map(rows_in, databases)) != rows:
    sys.exit("The user's database was changed.")
sys.exit(status)
