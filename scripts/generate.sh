#!/usr/bin/env bash
# Rewrites what is copied from the code: both action.yml files, the config's schema, the manual's
# tables, and the list of the public interface's names.
set -euo pipefail
cd "$(dirname "$0")/.."

MCP_COST_REWRITE=1 cargo test --quiet --bin mcp-cost testing::copies
