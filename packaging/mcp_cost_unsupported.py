"""The program of the wheel that is installed where no other wheel fits."""

import sys


def main() -> int:
    if sys.platform == "win32":
        advice = "mcp-cost does not run on Windows itself. Run it in WSL: https://learn.microsoft.com/windows/wsl/install"
    else:
        advice = "There are binaries for macOS and for Linux with glibc 2.31, on x64 and arm64. Elsewhere, build mcp-cost with cargo."
    print(f"error: {advice}", file=sys.stderr)
    return 2
