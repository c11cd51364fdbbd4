#!/usr/bin/env python3
# /// script
# requires-python = ">=3.11"
# dependencies = ["packaging==26.4", "wheel==0.48.0"]
# ///
"""Packs the binaries of a release as npm packages and as wheels. It needs npm. Start it with `uv run`, which installs the rest."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from packaging.version import Version

ROOT = Path(__file__).resolve().parent.parent
MANIFEST = tomllib.loads((ROOT / "Cargo.toml").read_text())
CRATE = MANIFEST["package"] | MANIFEST["workspace"]["package"]
HOME = CRATE["repository"]
ABOUT = f"# mcp-cost\n\n{CRATE['description']}. The manual is at {HOME}.\n"


class Platform(NamedTuple):
    asset: str
    npm_os: str
    npm_cpu: str
    wheel_tag: str

    @property
    def npm_name(self) -> str:
        return f"@mcp-cost/{self.npm_os}-{self.npm_cpu}"

    @property
    def program(self) -> str:
        return "mcp-cost" + Path(self.asset).suffix


# The release workflow builds for the systems that the tags of the wheels name.
PLATFORMS = [
    Platform("mcp-cost-linux-x86_64", "linux", "x64", "manylinux_2_31_x86_64"),
    Platform("mcp-cost-linux-aarch64", "linux", "arm64", "manylinux_2_31_aarch64"),
    Platform("mcp-cost-darwin-x86_64", "darwin", "x64", "macosx_10_12_x86_64"),
    Platform("mcp-cost-darwin-aarch64", "darwin", "arm64", "macosx_11_0_arm64"),
    Platform("mcp-cost-windows-x86_64.exe", "win32", "x64", "win_amd64"),
]


def lay_out(folder: Path, files: dict[str, str | Path]) -> None:
    """A path is copied as a program, and a text is written."""
    for name, content in files.items():
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copyfile(content, target)
            target.chmod(0o755)
        else:
            target.write_text(content)


def pack_for_npm(manifest: dict[str, Any], files: dict[str, str | Path], out: Path) -> None:
    common = {"description": CRATE["description"], "license": CRATE["license"], "repository": {"type": "git", "url": f"git+{HOME}.git"}}
    texts = {"package.json": json.dumps(manifest | common, indent=2), "README.md": ABOUT, "LICENSE": (ROOT / "LICENSE").read_text()}
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        lay_out(Path(folder), {**files, **texts})
        subprocess.run(["npm", "pack", "--silent", "--pack-destination", out.resolve()], cwd=folder, check=True)


def pack_wheel(version: Version, tag: str, files: dict[str, str | Path], out: Path) -> None:
    metadata = (
        f"Metadata-Version: 2.4\nName: mcp-cost\nVersion: {version}\nSummary: {CRATE['description']}\n"
        f"License-Expression: {CRATE['license']}\nLicense-File: LICENSE\nProject-URL: Repository, {HOME}\n"
        f"Description-Content-Type: text/markdown\n\n{ABOUT}"
    )
    about = {
        "METADATA": metadata,
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: mcp-cost\nRoot-Is-Purelib: {str(tag == 'any').lower()}\nTag: py3-none-{tag}\n",
        "licenses/LICENSE": (ROOT / "LICENSE").read_text(),
    }
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        lay_out(Path(folder), files)
        lay_out(Path(folder) / f"mcp_cost-{version}.dist-info", dict(about))
        subprocess.run([sys.executable, "-m", "wheel", "pack", folder, "--dest-dir", out], check=True)


def pack(version: str, binaries: dict[Platform, Path | None], out: Path) -> None:
    """A platform without a binary gets an empty npm package, which only holds its name."""
    wheel_version = Version(version)
    for platform, binary in binaries.items():
        manifest: dict[str, Any] = {"name": platform.npm_name, "version": version, "os": [platform.npm_os], "cpu": [platform.npm_cpu]}
        if platform.npm_os == "linux":
            manifest["libc"] = ["glibc"]
        pack_for_npm(manifest | {"preferUnplugged": True}, {platform.program: binary} if binary else {}, out / "npm-binaries")
        if binary:
            pack_wheel(wheel_version, platform.wheel_tag, {f"mcp_cost-{wheel_version}.data/scripts/{platform.program}": binary}, out / "wheels")
    launcher = {
        "name": "mcp-cost",
        "version": version,
        "bin": {"mcp-cost": "launcher.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {platform.npm_name: version for platform in PLATFORMS},
    }
    pack_for_npm(launcher, {"launcher.js": ROOT / "packaging/launcher.js"}, out / "npm")
    explanation: dict[str, str | Path] = {
        "mcp_cost_unsupported.py": (ROOT / "packaging/mcp_cost_unsupported.py").read_text(),
        f"mcp_cost-{wheel_version}.dist-info/entry_points.txt": "[console_scripts]\nmcp-cost = mcp_cost_unsupported:main\n",
    }
    pack_wheel(wheel_version, "any", explanation, out / "wheels")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--binaries", type=Path, help="the folder with the binaries, named as in a release")
    source.add_argument("--placeholders", action="store_true", help="pack version 0.0.0 without binaries, to claim the names")
    parser.add_argument("--out", type=Path, required=True, help="the folder for npm/, npm-binaries/ and wheels/")
    arguments = parser.parse_args()
    if arguments.placeholders:
        pack("0.0.0", dict.fromkeys(PLATFORMS), arguments.out)
        return
    paths = {platform: arguments.binaries / platform.asset for platform in PLATFORMS}
    missing = [str(path) for path in paths.values() if not path.is_file()]
    if missing:
        parser.error(f"{', '.join(missing)} is missing. Each platform needs its binary.")
    pack(CRATE["version"], dict(paths), arguments.out)


if __name__ == "__main__":
    main()
