#!/usr/bin/env bash
# Installs mcp-cost for the composite action, and gives its path as the output `binary`.
# A release commit holds checksums, and its binary is downloaded. Any other commit is built.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
# On Windows this runs in Git's bash, and the runner's paths have backslashes.
temporary=${RUNNER_TEMP:-/tmp}
folder=$(mktemp -d "${temporary//\\//}/mcp-cost.XXXXXX")
binary=$folder/bin/mcp-cost
asset=mcp-cost-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/arm64/aarch64/')
if [[ ${RUNNER_OS:-} == Windows ]]; then
  asset=mcp-cost-windows-x86_64.exe
  binary=$binary.exe
fi

fail() {
  echo "::error title=mcp-cost::$1"
  exit 3
}

expected=
if [[ -f $here/checksums.txt ]]; then
  expected=$(awk -v asset="$asset" '$2 == asset { print $1 }' "$here/checksums.txt")
fi

if [[ -n $expected ]]; then
  url=$(<"$here/release-url.txt")/$asset
  curl --fail --silent --show-error --location --retry 3 --create-dirs --output "$binary" "$url" ||
    fail "$url could not be downloaded. Run the job again."
  read -r actual _ < <(if command -v sha256sum > /dev/null; then sha256sum "$binary"; else shasum -a 256 "$binary"; fi)
  [[ $actual == "$expected" ]] || fail "The checksum of $url is $actual, not $expected, so it was not run."
  chmod +x "$binary"
else
  command -v cargo > /dev/null ||
    fail "This commit has no binary for $asset, and there is no cargo to build one. Use the tag v1, or install Rust first."
  # From its own folder, so that the project's toolchain file does not apply.
  (cd "$here/.." && cargo install --quiet --locked --path . --root "$folder")
fi
echo "binary=$binary" >> "$GITHUB_OUTPUT"
