"""Starts a real MCP client with the configs that it finds, and prints the first request that has tools.

    HOME=FOLDER unshare --net python3 -B as_configured.py CLIENT

The client starts in the current folder. The fake model is named by flags and variables alone, so
that the test's configs are the only ones. `claude-code-list` prints what `claude mcp list` says.
"""

import json
import os
import subprocess
import sys

from capture import CLAUDE_CODE, CODEX, GEMINI_CLI, OPENCODE, TIMEOUT_SECONDS, first_request, start_model

client = sys.argv[1]
model_url = start_model()
codex_provider = f'{{name="fake", base_url="{model_url}/v1", env_key="FAKE_KEY", wire_api="responses"}}'
opencode_provider = {"anthropic": {"options": {"baseURL": f"{model_url}/v1", "apiKey": "dummy"}}}
variables = os.environ | {
    "ANTHROPIC_BASE_URL": model_url,
    "ANTHROPIC_API_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "ENABLE_TOOL_SEARCH": "false",
    "FAKE_KEY": "dummy",
    "GOOGLE_GEMINI_BASE_URL": model_url,
    "GEMINI_API_KEY": "dummy",
    "GEMINI_CLI_NO_RELAUNCH": "true",
    "OPENCODE_CONFIG_CONTENT": json.dumps({"provider": opencode_provider}),
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_PURE": "1",
}
commands = {
    "claude-code": [CLAUDE_CODE, "-p", "hi"],
    "codex": [CODEX, "exec", "-c", "model_provider=fake", "-c", f"model_providers.fake={codex_provider}", "-m", "other-model", "hi"],
    "gemini-cli": ["node", GEMINI_CLI, "--yolo", "-m", "gemini-2.5-pro", "-p", "hi"],
    "opencode": [OPENCODE, "run", "--title", "hi", "-m", "anthropic/claude-sonnet-4-6", "hi"],
}
if client == "claude-code-list":
    subprocess.run([CLAUDE_CODE, "mcp", "list"], env=variables, stdin=subprocess.DEVNULL, timeout=TIMEOUT_SECONDS, check=True)
else:
    sys.stdout.buffer.write(first_request(commands[client], os.getcwd(), variables))
