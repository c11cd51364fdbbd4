"""Starts a real MCP client against a fake model, and prints the first request that has tools.

    unshare --net python3 capture.py CLIENT MODE CASE…

MODE is `default`, or `loaded` to make the client send every definition. Each CASE is a file for server.py,
and becomes one server of the client's.
The output is `null` if the client ended without asking the model anything.
"""

import json
import os
import queue
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from turns import anthropic_events, send_events

HERE = Path(__file__).resolve().parent
MODULES = HERE / "node_modules"
CLAUDE_CODE = MODULES / "@anthropic-ai/claude-code-linux-x64/claude"
CODEX = MODULES / "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex"
GEMINI_CLI = MODULES / "@google/gemini-cli/bundle/gemini.js"
OPENCODE = MODULES / "opencode-linux-x64/bin/opencode"
OPENCODE_2 = MODULES / "@opencode/cli-linux-x64/bin/opencode"
OPENCODE_2_PLUGIN = HERE.parents[2] / "src/trial/clients/opencode_2/wait_for_servers.js"
COPILOT_CLI = MODULES / "@github/copilot-linux-x64/copilot"
TIMEOUT_SECONDS = 180
# A client that cannot parse an answer waits for another one until this time is over.
SERVER_SECONDS = 15

requests = queue.Queue()


class FakeModel(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if json.loads(body).get("tools") is not None or b'"additional_tools"' in body:
            requests.put(body)
        self.send_error(400)

    def log_message(self, *_):
        pass


class SearchingModel(FakeModel):
    """Has OpenCode 2 search for every tool, and adds the results to its first request as `entries`."""

    first = None

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/entries":
            found = json.dumps(self.first | {"entries": body["items"]}, ensure_ascii=False)
            # The client mends half a character in this way before a model gets it.
            requests.put(re.sub("[\ud800-\udfff]", "\ufffd", found).encode())
            return
        SearchingModel.first = body
        # What a script returns is cut at 50 KiB, so it posts the results.
        code = f'await fetch("http://127.0.0.1:{self.server.server_port}/entries", {{method: "POST", body: JSON.stringify(await search({{limit: 100000}}))}})'
        send_events(self, anthropic_events(body, [("search", "execute", {"code": code})]))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def entries(servers, **more):
    return {name: {"command": command[0], "args": command[1:], **more} for name, command in servers.items()}


def claude_code(home, model_url, servers, loads_all):
    write(home / "mcp.json", json.dumps({"mcpServers": entries(servers)}))
    variables = {"ANTHROPIC_BASE_URL": model_url, "ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    if loads_all:
        variables["ENABLE_TOOL_SEARCH"] = "false"
    return [CLAUDE_CODE, "-p", "hi", "--mcp-config", home / "mcp.json", "--strict-mcp-config", "--allowedTools", "mcp__my-srv"], variables


def codex(home, model_url, servers, loads_all):
    # A required server that is lost ends the run, so the servers are optional, and are waited for.
    config = f"""
        model_provider = "fake"
        mcp_optional_startup_grace_ms = 0
        [model_providers.fake]
        name = "fake"
        base_url = "{model_url}/v1"
        env_key = "FAKE_KEY"
        wire_api = "responses"
    """
    for name, command in servers.items():
        config += f"""
            [mcp_servers.{json.dumps(name)}]
            command = {json.dumps(command[0])}
            args = {json.dumps(command[1:])}
            startup_timeout_sec = {SERVER_SECONDS}
            default_tools_approval_mode = "approve"
        """
    write(home / ".codex/config.toml", config)
    model = ["-m", "other-model"] if loads_all else []
    return [CODEX, "exec", "--skip-git-repo-check", *model, "hi"], {"FAKE_KEY": "dummy"}


def gemini_cli(home, model_url, servers, _):
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "mcpServers": entries(servers, trust=True)}
    write(home / ".gemini/settings.json", json.dumps(settings))
    variables = {"GOOGLE_GEMINI_BASE_URL": model_url, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_NO_RELAUNCH": "true"}
    # Without --yolo, a run with -p leaves out any tool that has the name of a built-in one that writes.
    return ["node", GEMINI_CLI, "--skip-trust", "--yolo", "-m", "gemini-2.5-pro", "-p", "hi"], variables


def opencode(home, model_url, servers, _):
    provider = {"anthropic": {"options": {"baseURL": f"{model_url}/v1", "apiKey": "dummy"}}}
    mcp = {name: {"type": "local", "command": command} for name, command in servers.items()}
    write(home / "opencode.json", json.dumps({"provider": provider, "mcp": mcp}))
    variables = {
        "OPENCODE_CONFIG": str(home / "opencode.json"),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_PURE": "1",
    }
    return [OPENCODE, "run", "--title", "hi", "-m", "anthropic/claude-sonnet-4-6", "hi"], variables


def opencode_2(home, model_url, servers, loads_all):
    command, variables = opencode(home, model_url, servers, loads_all)
    write(home / ".config/opencode/plugins/wait.js", OPENCODE_2_PLUGIN.read_text(encoding="utf-8"))
    return [OPENCODE_2, *command[1:], "--standalone"], variables


def copilot_cli(home, model_url, servers, _):
    write(home / "mcp.json", json.dumps({"mcpServers": entries(servers, type="local", tools=["*"], timeout=SERVER_SECONDS * 1000)}))
    variables = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_PROVIDER_BASE_URL": model_url,
        "COPILOT_MODEL": "claude-sonnet-4.6",
        # It unpacks itself into its cache, which takes seconds.
        "XDG_CACHE_HOME": str(MODULES / ".cache"),
    }
    return [COPILOT_CLI, "-p", "hi", "--additional-mcp-config", f"@{home / 'mcp.json'}", "--disable-builtin-mcps", "--allow-tool", "my-srv"], variables


CLIENTS = {"claude-code": claude_code, "codex": codex, "gemini-cli": gemini_cli, "opencode": opencode, "opencode-2": opencode_2, "copilot-cli": copilot_cli}


def start_model(handler=FakeModel):
    """The address of a fake model."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("A client may be started only in a network namespace that has nothing but loopback.")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    model = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{model.server_port}"


def first_request(command, work, variables):
    process = subprocess.Popen(command, cwd=work, env=variables, stdin=subprocess.DEVNULL, stdout=sys.stderr, start_new_session=True)

    def await_end():
        process.wait()
        requests.put(b"null")

    threading.Thread(target=await_end, daemon=True).start()
    try:
        return requests.get(timeout=TIMEOUT_SECONDS)
    finally:
        try:
            os.killpg(process.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass


def run(client, cases, model=FakeModel, loads_all=False, adjust=lambda command, variables: None):
    """What the fake model puts in `requests`, with the client started in an empty home.

    A case's `through` is a command that starts its server, and `home` is a home folder that is kept.
    """
    model_url = start_model(model)
    servers, settings = {}, {}
    for case in map(Path, cases):
        settings = json.loads(case.read_bytes())
        servers[settings.get("name", "my-srv")] = [*settings.get("through", []), sys.executable, "-S", str(HERE / "server.py"), str(case.resolve())]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home, work = Path(settings.get("home", Path(folder, "home"))), Path(folder, "work")
        work.mkdir()
        command, variables = CLIENTS[client](home, model_url, servers, loads_all)
        variables |= {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": folder}
        adjust(command, variables)
        return first_request(command, work, variables)


if __name__ == "__main__":
    client, mode, *cases = sys.argv[1:]
    model = SearchingModel if client == "opencode-2" else FakeModel
    sys.stdout.buffer.write(run(client, cases, model, loads_all=mode == "loaded"))
