#!/usr/bin/env python3
"""Times mcp-cost beside a bare client and the peer mcp-tokens, and prints docs/performance.md's tables.

It needs cargo, npm and Python. The first run builds the peer.
"""

import base64
import bisect
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
# The benchmark works in a temporary folder, but a path that its user gives starts from here.
STARTED_IN = Path.cwd()
# The published binaries are built with this profile.
OURS = str(ROOT / "target/dist/mcp-cost")
PEER = str(ROOT / "target/peer/bin/mcp-tokens")
NPM = ROOT / "tests/real/npm"
FILESYSTEM = ["node", str(NPM / "node_modules/filesystem-2026-7-10/dist/index.js"), "."]
# That server declares that its list can change.
SECONDS_OF_LISTENING = 1

Tool = dict[str, Any]
# Seconds, and peak memory in MiB.
Cost = tuple[float, float]


def prepare() -> None:
    subprocess.run(["cargo", "build", "--profile", "dist", "--locked"], cwd=ROOT, check=True)
    if not Path(PEER).exists():
        subprocess.run(["cargo", "install", "mcp-tokens@0.2.3", "--locked", "--root", "target/peer"], cwd=ROOT, check=True)
    if not (NPM / "node_modules").exists():
        subprocess.run(["npm", "ci", "--ignore-scripts"], cwd=NPM, check=True)


def run(*command: str, clock: str = "time.perf_counter() - start") -> Cost:
    # A child's peak starts at its parent's size, so a small process stands between it and us.
    meter = (
        "import os, sys, time; start = time.perf_counter();"
        "quiet = [(os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_WRONLY, 0) for n in (1, 2)];"
        "_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0);"
        f"print({clock}, usage.ru_maxrss); sys.exit(status not in (0, 256))"
    )
    seconds, peak = subprocess.check_output([sys.executable, "-S", "-c", meter, *command]).split()
    return float(seconds), int(peak) / (1024 * 1024 if sys.platform == "darwin" else 1024)


def bare_client(launches: int) -> Cost:
    """Only launches the server, lists its tools, and lets it end."""
    start = time.perf_counter()
    opening = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bare", "version": "1"}}
    messages: list[dict[str, Any]] = [
        {"id": 1, "method": "initialize", "params": opening},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    for _ in range(launches):
        with subprocess.Popen(FILESYSTEM, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            assert server.stdin and server.stdout
            for message in messages:
                server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
                server.stdin.flush()
                if "id" in message:
                    assert "result" in json.loads(server.stdout.readline())
            server.stdin.close()
    return time.perf_counter() - start, 0


def medians(rounds: int, *contenders: Callable[[], Cost]) -> list[Cost]:
    """Takes turns, so that a busy moment costs each contender alike."""
    results = zip(*([contender() for contender in contenders] for _ in range(rounds)))
    return [(statistics.median(cost[0] for cost in costs), statistics.median(cost[1] for cost in costs)) for costs in results]


def cells(*costs: Cost) -> str:
    return " | ".join(f"{seconds:.2f} s, {memory:.0f} MiB" for seconds, memory in costs)


def make_tools(count: int, seed: int) -> list[Tool]:
    """Tools that all differ, in words whose frequencies fall off as those of real text do."""
    chance = random.Random(0)
    syllables = re.findall("..", "rateconetimalipodesurinagebulovokachenstor")
    vocabulary = re.findall(r"\w+", "the of to and a in for file list get returns user name id by with or if set value path")
    vocabulary += ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(8000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    chance.seed(seed)

    def words(least: int, most: int) -> list[str]:
        return chance.choices(vocabulary, cum_weights=weights, k=chance.randint(least, most))

    def tool(index: int) -> Tool:
        properties = {
            "_".join(words(1, 2)): {"type": chance.choice(["string", "integer"]), "description": " ".join(words(4, 14))}
            for _ in range(chance.randint(1, 6))
        }
        schema = {"type": "object", "properties": properties, "required": list(properties)[:1]}
        return {"name": "_".join([*words(2, 2), str(index)]), "description": " ".join(words(10, 50)) + ".", "inputSchema": schema}

    return [tool(index) for index in range(count)]


def save(path: str, tools: list[Tool]) -> str:
    Path(path).write_text(json.dumps(tools))
    return path


def against_peers() -> None:
    """A default `check` may take 1.1 times the bare client's time, and the quickest one 1.05 times."""
    print("| Work | Bare client | mcp-tokens | mcp-cost | Ratio |\n|---|--:|--:|--:|--:|")
    subprocess.run([OURS, "measure", "--out", "before", "--", *FILESYSTEM], check=True, capture_output=True)
    check = [OURS, "check", "--baseline", "before"]
    once, twice, peer, quick, default = medians(
        31,
        lambda: bare_client(1),
        lambda: bare_client(2),
        lambda: run(PEER, "analyze", "--provider", "tiktoken", "--", *FILESYSTEM),
        lambda: run(*check, "--launches", "1", "--settle", "0s", "--", *FILESYSTEM),
        lambda: run(*check, "--", *FILESYSTEM),
    )
    listened = twice[0] + SECONDS_OF_LISTENING
    print(f"| Filesystem server, `check` | {listened:.2f} s | | {default[0]:.2f} s | {default[0] / listened:.2f}× bare |")
    ratio = f"{quick[0] / once[0]:.2f}× bare"
    print(f"| The same with `launches: 1` and `settle: 0s` | {once[0]:.2f} s | {peer[0]:.2f} s | {quick[0]:.2f} s | {ratio} |")


def serving(tools: list[Tool]) -> list[str]:
    """The command of a server that only copies its list from a file, so that it takes next to no time itself."""
    Path("tools.json").write_text(json.dumps(tools, separators=(",", ":")))
    opening = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "real", "version": "1"}}
    script = f"""
    while read -r request; do
      case $request in *'"id":'*) id=${{request#*'"id":'}} ;; *) continue ;; esac
      printf '{{"jsonrpc":"2.0","id":%s,' "${{id%%[,\\}}]*}}"
      case $request in
        *'"initialize"'*) echo '"result":{json.dumps(opening)}}}' ;;
        *'"tools/list"'*) printf '"result":{{"tools":'; cat tools.json; echo '}}}}' ;;
        *) echo '"error":{{"code":-32601,"message":"Method not found"}}}}' ;;
      esac
    done"""
    Path("server.sh").write_text(script)
    return ["sh", "server.sh"]


def real_lists() -> None:
    """`profile` of 1,000 tools may take half of the peer's time, and `measure` of 700,000 tokens a quarter."""
    path = os.environ.get("MCP_COST_REAL_TOOLS")
    if not path:
        print("\nThe table of real tools needs MCP_COST_REAL_TOOLS.")
        return
    tools = json.loads(Path(STARTED_IN, path).read_text())

    def tokens_of(count: int) -> int:
        measure = [OURS, "measure", "--json", "--from", save("real.json", tools[:count])]
        return int(json.loads(subprocess.check_output(measure, stderr=subprocess.DEVNULL))["totalTokens"])

    print("\n| Command | Tools | Tokens | mcp-tokens | mcp-cost | Ratio |\n|---|--:|--:|--:|--:|--:|")
    large = bisect.bisect(range(len(tools)), 700_000, key=tokens_of)
    for command, count in (("profile", 1000), ("measure", large)):
        server = serving(tools[:count])
        peer, ours = medians(
            21,
            partial(run, PEER, "analyze", "--provider", "tiktoken", "--", *server),
            partial(run, OURS, command, "--launches", "1", "--", *server),
        )
        print(f"| `{command}` | {len(tools[:count]):,} | {tokens_of(count):,} | {cells(peer, ours)} | {ours[0] / peer[0]:.2f}× |", flush=True)


def commands(count: int) -> dict[str, list[str]]:
    tools = make_tools(count, seed=2)
    old = save(f"old{count}.json", tools)
    edited = [{**tool, "description": tool["description"] + " Needs a login."} for tool in tools]
    renamed = [{**tool, "name": f"new_{tool['name']}"} for tool in edited]
    return {
        "`measure`": ["measure", "--from", old, "--out", f"out{count}"],
        "`diff`, every tool edited": ["diff", old, save(f"edited{count}.json", edited)],
        "`diff`, every tool renamed and edited": ["diff", old, save(f"renamed{count}.json", renamed)],
        "`check`, with `basis: claude`": ["check", "--from", f"edited{count}.json", "--baseline", old, "--basis", "claude"],
        "`profile`": ["profile", "--from", old],
        "`profile --all`": ["profile", "--all", "--from", old],
        "`site`": ["site", f"out{count}"],
    }


def scaling() -> None:
    print("\n| Command | 1,000 tools | 10,000 tools | Time | Memory |\n|---|--:|--:|--:|--:|")
    few, many = commands(1000), commands(10_000)
    for name in few:
        small, large = medians(3, partial(run, OURS, *few[name]), partial(run, OURS, *many[name]))
        print(f"| {name} | {cells(small, large)} | {large[0] / small[0]:.1f}× | {large[1] / small[1]:.1f}× |")


def tool_with(schema: dict[str, Any], index: int = 0) -> Tool:
    return {"name": f"tool_{index}", "description": "Does a thing.", "inputSchema": {"type": "object", **schema}}


def tangled_references() -> list[Tool]:
    links = {f"to_{index}": {"$ref": f"#/$defs/model_{index}"} for index in range(12)}
    models = {f"model_{index}": {"type": "object", "properties": dict(list(links.items())[index % 7:][:5])} for index in range(12)}
    return [tool_with({"properties": links, "$defs": models}, index) for index in range(1000)]


def long_name() -> list[Tool]:
    children = {f"c{index}": {"title": f"C{index}"} for index in range(100_000)}
    return [tool_with({"properties": {"long name " * 200_000: {"type": "object", "properties": children}}})]


def one_anchor() -> list[Tool]:
    properties = {f"p{index}": {"$ref": "#target"} for index in range(40_000)}
    return [tool_with({"properties": properties, "$defs": {"target": {"$anchor": "target", "type": "string"}}})]


def few_words() -> list[Tool]:
    chance = random.Random(3)
    words = [first + second for first in ("red", "big", "old", "new", "hot", "dry") for second in ("fox", "owl", "bee", "cat", "elk")]
    words += [word + "es" for word in words]
    return [{**tool_with({}, index), "description": " ".join(chance.sample(words, 12))} for index in range(10_000)]


def large_icon() -> list[Tool]:
    picture = base64.b64encode(random.Random(4).randbytes(2_250_000)).decode()
    return [{**tool_with({}), "icons": [{"src": f"data:image/png;base64,{picture}"}]}]


def awkward_lists() -> None:
    """Lists that could take far longer to analyse than to count."""
    print("\n| List | Size | `measure` | `profile` | `check` | Most memory |\n|---|--:|--:|--:|--:|--:|")
    cpu = partial(run, OURS, clock="usage.ru_utime + usage.ru_stime")
    gate = ["--max-tokens", "1", "--max-tool-tokens", "1", "--min-grade", "A", "--fail-on-lint", "info", "--fail-on-breaking"]
    lists = {
        "Models that refer to one another": tangled_references,
        "A very long name above many properties": long_name,
        "Many references to one anchor": one_anchor,
        "Many tools with few words": few_words,
        "A large icon": large_icon,
    }
    for name, make in lists.items():
        tools = make()
        new = save("new.json", tools)
        changed = {"description": "Did a thing, and much else besides, before it was shortened.", "icons": []}
        old = save("old.json", [{**tool, **changed, "inputSchema": {**tool["inputSchema"], "maxProperties": 9}} for tool in tools])
        costs = [cpu("measure", "--from", new), cpu("profile", "--from", new), cpu("check", "--from", new, "--baseline", old, *gate)]
        times = " | ".join(f"{seconds:.2f} s" for seconds, _ in costs)
        print(f"| {name} | {Path(new).stat().st_size / 1e6:.1f} MB | {times} | {max(memory for _, memory in costs):.0f} MiB |", flush=True)


def nested_unions(most: int) -> list[Tool]:
    schema: dict[str, Any] = {"properties": {"n": {"maximum": most}}}
    for _ in range(20):
        schema = {"allOf": [schema], "unevaluatedProperties": False}
    return [tool_with(schema)]


def many_required(most: int) -> list[Tool]:
    properties = {f"p{index}": {"type": "integer", "maximum": most} for index in range(5000)}
    return [tool_with({"properties": properties, "required": list(properties)})]


def hard_patterns(most: int) -> list[Tool]:
    def properties(tool: int) -> dict[str, Any]:
        return {f"p{index}": {"type": "string", "pattern": rf"^[ab]*a[ab]{{12}}\w{{5,{191 + most}}}({tool}_{index})?$"} for index in range(20)}

    return [tool_with({"properties": properties(tool)}, tool) for tool in range(100)]


def hard_comparisons() -> None:
    """Two lists of under 1 MB each must take at most 5 s of CPU and 400 MiB to compare."""
    print("\n| Change | Size | CPU | Memory |\n|---|--:|--:|--:|")
    changes = {
        "A bound within 20 nested `allOf`, each with `unevaluatedProperties`": nested_unions,
        "5,000 required parameters that all narrow": many_required,
        "100 tools with 20 changed patterns that are hard to compare": hard_patterns,
    }
    for name, make in changes.items():
        old, new = save("old.json", make(9)), save("new.json", make(5))
        seconds, memory = run(OURS, "diff", old, new, clock="usage.ru_utime + usage.ru_stime")
        print(f"| {name} | {Path(new).stat().st_size / 1e3:.0f} KB | {seconds:.2f} s | {memory:.0f} MiB |", flush=True)


def tasks() -> None:
    """Tasks may add half to the time of a `diff`. Ten times as many must stay under 30 s and 400 MiB."""
    corpus = os.environ.get("MCP_COST_CORPUS")
    if not corpus:
        print("\nThe table of tasks needs MCP_COST_CORPUS.")
        return
    listed = json.loads(Path(STARTED_IN, corpus, "tasks/azure-tools.json").read_text())
    requests = json.loads(Path(STARTED_IN, corpus, "tasks/azure-requests.json").read_text())
    print("\n| Tools | Tasks | `diff` | With tasks | Ratio |\n|--:|--:|--:|--:|--:|")
    for copies in (1, 10):
        endings = ["", *(f"_{copy}" for copy in range(1, copies))]
        tools = [{**tool, "name": tool["name"] + ending} for ending in endings for tool in listed]
        asks = {tool + ending: texts for ending in endings for tool, texts in requests.items()}
        Path("tasks.json").write_text(json.dumps(asks))
        shortened = [{**tool, "description": " ".join(tool["description"].split()[:5])} for tool in tools]
        diff = [OURS, "diff", save("old.json", tools), save("new.json", shortened)]
        without, with_tasks = medians(9, partial(run, *diff), partial(run, *diff, "--tasks", "tasks.json"))
        print(f"| {len(tools):,} | {sum(map(len, asks.values())):,} | {cells(without, with_tasks)} | {with_tasks[0] / without[0]:.2f}× |", flush=True)


def small_calls(count: int, *prefix: str) -> tuple[float, list[float]]:
    """The median milliseconds of a call, and the first process's memory in MiB after each tenth of them."""
    server = (
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    id = json.loads(line)['id']\n"
        "    print(json.dumps({'jsonrpc': '2.0', 'id': id, 'result': {'content': [{'type': 'text', 'text': f'Order {id} has shipped.'}]}}), flush=True)"
    )
    times, memory = [], []
    with subprocess.Popen([*prefix, sys.executable, "-c", server], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        for index in range(1, count + 1):
            call = {"jsonrpc": "2.0", "id": index, "method": "tools/call", "params": {"name": f"tool_{index % 50}", "arguments": {"order": index}}}
            start = time.perf_counter()
            process.stdin.write(json.dumps(call).encode() + b"\n")
            process.stdin.flush()
            process.stdout.readline()
            times.append(time.perf_counter() - start)
            if index % (count // 10) == 0:
                memory.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) / 1024)
        process.stdin.close()
    return statistics.median(times) * 1000, memory


def recording() -> None:
    """`record` may add 1 ms to a small call, and must not grow. `--calls` must read a million lines in 10 s."""
    bare, _ = small_calls(100_000)
    recorded, memory = small_calls(100_000, OURS, "record", "--out", "calls.jsonl", "--")
    lines = Path("calls.jsonl").read_text()
    Path("million.jsonl").write_text(lines * 5 + '{"time":"torn\n' + lines * 5)
    profile = [OURS, "profile", "--from", save("called.json", [tool_with({}, index) for index in range(60)]), "--calls", "million.jsonl"]
    usage = json.loads(subprocess.check_output([*profile, "--json"]))["usage"]
    [(seconds, peak)] = medians(3, partial(run, *profile))
    print("\n| Work | Result |\n|---|--:|")
    print(f"| The median of 100,000 small calls, without `record` and with it | {bare:.3f} ms, {recorded:.3f} ms |")
    print(f"| The memory of `record` after 10,000, 50,000 and 100,000 of them | {memory[0]:.0f}, {memory[4]:.0f} and {memory[9]:.0f} MiB |")
    print(f"| `profile --calls` for {usage['calls']:,} calls and {usage['skippedLines']} torn line | {seconds:.2f} s, {peak:.0f} MiB |", flush=True)


def rows_of(count: int) -> list[dict[str, Any]]:
    return [{"id": index, "title": tool["name"], "body": tool["description"], "owner": None} for index, tool in enumerate(make_tools(count, seed=4))]


def transcripts() -> None:
    """A gigabyte may take 15 s and 200 MiB. Every other call is to our server, and each result is written twice, as Claude Code does."""
    rows, chance = rows_of(5000), random.Random(5)
    Path("projects").mkdir()
    for session in range(100):
        with open(f"projects/{session}.jsonl", "w", encoding="utf-8") as file:
            while file.tell() < 10_000_000:
                call = f"{session}_{file.tell()}"
                use = {"type": "tool_use", "id": call, "name": chance.choice(["mcp__shop__tool_0", "Read"]), "input": {}}
                content = [{"type": "text", "text": json.dumps(chance.sample(rows, chance.randint(1, 40)), indent=2)}]
                result = {"type": "tool_result", "tool_use_id": call, "content": content}
                print(json.dumps({"type": "assistant", "timestamp": "2027-01-01T10:00:00Z", "message": {"content": [use]}}), file=file)
                print(json.dumps({"type": "user", "message": {"content": [result]}, "toolUseResult": content}), file=file)
    profile = [OURS, "profile", "--json", "--from", save("shop.json", [tool_with({})]), "--calls", "projects"]
    calls = json.loads(subprocess.check_output(profile))["usage"]["calls"]
    print(f"| `profile --calls` for 1 GB of transcripts, with {calls:,} calls of the server | {cells(run(*profile))} |")


def large_answers() -> None:
    print("\n| Answer | `profile` | Time for each MB |\n|--:|--:|--:|")
    Path("probe.yml").write_text("probes: [{tool: tool_0, from: answer.json}]")
    for count in (10_000, 100_000):
        megabytes = Path("answer.json").write_text(json.dumps(rows_of(count), indent=2)) / 1e6
        cost = run(OURS, "profile", "--config", "probe.yml", "--from", save("shop.json", [tool_with({})]))
        print(f"| {megabytes:.0f} MB | {cells(cost)} | {cost[0] / megabytes:.2f} s |")


def source_search() -> None:
    """The same `profile` outside a repository, and in one that has the tools' text among 20,000 files."""
    tools = make_tools(200, seed=5)
    listed = str(Path(save("searched.json", tools)).resolve())
    filler = make_tools(2000, seed=6)
    chance = random.Random(7)
    for index in range(20_000):
        own = tools[index // 100 : index // 100 + 1] if index % 100 == 0 else []
        source = "".join(f"server.registerTool({json.dumps(tool, indent=2)});\n" for tool in chance.sample(filler, 4) + own)
        path = Path(f"repository/src/part{index // 200}/module{index}.ts")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    for command in (["init", "--quiet"], ["add", "."]):
        subprocess.run(["git", "-C", "repository", *command], check=True)
    profile = [OURS, "profile", "--from", listed, "--json", "--working-directory"]
    placed = sum(tool["source"] is not None for tool in json.loads(subprocess.check_output([*profile, "repository"]))["tools"])
    outside, inside = medians(5, partial(run, *profile, "."), partial(run, *profile, "repository"))
    size = sum(path.stat().st_size for path in Path("repository/src").rglob("*.ts"))
    print("\n| Files | Source | Tools placed | Without the search | With it |\n|--:|--:|--:|--:|--:|")
    print(f"| 20,000 | {size / 1e6:.0f} MB | {placed} of {len(tools)} | {outside[0]:.2f} s | {inside[0]:.2f} s |")


if __name__ == "__main__":
    # An inherited descriptor would give the bare client's server a larger table of files, and so a quicker start.
    os.closerange(3, 1024)
    prepare()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        against_peers()
        real_lists()
        scaling()
        awkward_lists()
        hard_comparisons()
        tasks()
        recording()
        transcripts()
        large_answers()
        source_search()
