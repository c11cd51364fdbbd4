#!/usr/bin/env bash
# Fuzzes the parsers, and `profile` and `check` on what they parse, with libFuzzer on the stable
# toolchain: scripts/fuzz.sh [SECONDS [TARGET…]]
# An input that takes 10 seconds or 1 GiB counts as a finding. For "schemas", which compares two large
# lists, the limits are those of docs/performance.md: 5 seconds and 400 MiB.
# What it finds is saved under target/fuzz/.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-600}
targets=("${@:2}")
[[ ${#targets[@]} -gt 0 ]] || targets=(json framing saved config)

# Counting branches, tracing comparisons and debug assertions help to find a parser's faults, but make the
# program twice as slow. "schemas" is about its time, so run that target alone, which counts only calls.
checks=(-C llvm-args=-sanitizer-coverage-level=3 -C llvm-args=-sanitizer-coverage-trace-compares -C debug-assertions)
[[ ${targets[*]} != schemas ]] || checks=(-C llvm-args=-sanitizer-coverage-level=1)
# Only our own code is instrumented, which leaves the search to it and keeps the build short.
mkdir -p target/fuzz
wrapper=$PWD/target/fuzz/rustc-${#checks[@]}
cat > "$wrapper" << EOF
#!/bin/sh
[ "\${CARGO_CRATE_NAME:-build_script_build}" != build_script_build ] || exec "\$@"
exec "\$@" --cfg fuzzing --cap-lints allow -C strip=none -C passes=sancov-module \\
  -C llvm-args=-sanitizer-coverage-inline-8bit-counters -C llvm-args=-sanitizer-coverage-pc-table ${checks[*]}
EOF
chmod +x "$wrapper"
RUSTC_WORKSPACE_WRAPPER=$wrapper cargo build --release --features fuzz
cp target/release/mcp-cost target/fuzz/

jobs=()
for target in "${targets[@]}"; do
  corpus=target/fuzz/corpus/$target
  mkdir -p "$corpus"
  cp tests/fixtures/v1/{config.yml,measurement.json} "$corpus"
  jq --raw-output .wire tests/fixtures/canonical-cases.jsonl | split --lines 1 - "$corpus/case-"
  printf '\3id: 1\r\nevent: message\r\ndata: {"result":{"tools":[{"name":"a"}]}}\r\n\r\n' > "$corpus/stream"
  { jq -c '.[1:2]' examples/weather/baseline.json; printf '\0'; jq -c '.[1:2]' examples/weather/tools.json; } > "$corpus/pair"
  limits=(-max_len=2048 -timeout=10 -rss_limit_mb=1024)
  [[ $target != schemas ]] || limits=(-max_len=48 -len_control=0 -timeout=5 -rss_limit_mb=400)
  TARGET=$target target/fuzz/mcp-cost "$corpus" -max_total_time="$seconds" "${limits[@]}" \
    -artifact_prefix="target/fuzz/$target-" -print_final_stats=1 2> "target/fuzz/$target.log" &
  jobs+=($!)
done
for job in "${jobs[@]}"; do wait "$job" || failed=1; done
grep -e '^Done' -e 'panicked' -e 'ERROR' target/fuzz/*.log
exit "${failed:-0}"
