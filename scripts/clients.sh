#!/usr/bin/env bash
# Holds our model of each client to the real one, on every made-up list, on 300 generated ones and on the corpus.
# It needs Linux on x86-64, root for network namespaces, and Rust, Node, Python and iproute2.
#
#   scripts/clients.sh [--newest] [--without-corpus]
#
# --newest takes each client's newest release in place of the pinned one.
# MCP_COST_SEED chooses the generated lists. By default, each day has its own.
set -euo pipefail
cd "$(dirname "$0")/.."

export MCP_COST_CORPUS=${MCP_COST_CORPUS:-$PWD/../shared/corpus}
export MCP_COST_SEED=${MCP_COST_SEED:-$(date +%Y%m%d)}
packages=(ci)
skipped=()
for argument in "$@"; do
  case $argument in
    --newest) packages=(install --no-save {@anthropic-ai/claude-code,@google/gemini-cli,@openai/codex,opencode-linux-x64,@opencode/cli-linux-x64,@github/copilot-linux-x64}@latest) ;;
    --without-corpus) skipped=(--skip corpus) ;;
    *)
      echo "There is no option $argument. The top of this script lists them." >&2
      exit 2
      ;;
  esac
done

npm "${packages[@]}" --prefix tests/real/clients --ignore-scripts --loglevel error
# With --newest the versions differ from the pinned ones, which npm reports as a failure.
npm ls --prefix tests/real/clients --depth 0 2> /dev/null || true
cargo test --locked --test it -- --ignored --test-threads 1 --show-output "${skipped[@]}" real_clients::
