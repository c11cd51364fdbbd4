"""The program of the wheel that is installed where no other wheel fits."""

import sys


def main() -> int:
    systems = "macOS and Linux with glibc 2.31, on x64 and arm64, and for Windows on x64"
    print(f"error: There are binaries for {systems}. Elsewhere, build mcp-cost with cargo.", file=sys.stderr)
    return 2
