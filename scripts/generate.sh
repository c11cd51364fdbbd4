#!/usr/bin/env bash
# Rewrites what is copied from the code: both action.yml files, the config's schema, the manual's
# tables, and the list of the public interface's names.
set -euo pipefail
cd "$(dirname "$0")/.."

# A filter that matches no test would pass too.
MCP_COST_REWRITE=1 cargo test --quiet --bin mcp-cost generated_files | grep ' 1 passed'
