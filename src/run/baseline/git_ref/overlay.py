"""Makes a virtual environment that has this Python's packages, and takes all new ones itself.

Whatever leads into the working tree, such as an editable install, leads into the checkout there.
The arguments are the new environment, the top of the working tree and the top of the checkout.
"""

import os
import re
import site
import sys
import sysconfig
import venv

overlay, tree, checkout = sys.argv[1:]
folders = site.getsitepackages() + ([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])
folders = [folder for folder in folders if os.path.isdir(folder)]


def moved(text: str) -> str:
    # The packages themselves may lie within the working tree, and they stay where they are.
    kept = "".join(f"(?!{re.escape(folder)})" for folder in folders)
    return re.sub(kept + re.escape(tree) + r"(?![\w.-])", lambda _: checkout, text)


def read(path: str) -> str:
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        return file.read(100_000)


def write(path: str, text: str) -> None:
    if not os.path.lexists(path):
        with open(path, "w", encoding="utf-8", errors="surrogateescape") as file:
            file.write(text)
        os.chmod(path, 0o755)


venv.create(overlay, symlinks=os.name != "nt")
library = "Lib" if os.name == "nt" else f"lib/python{sys.version_info.major}.{sys.version_info.minor}"
own = os.path.join(overlay, library, "site-packages")
write(os.path.join(own, "zz_mcp_cost.pth"), "\n".join(folders) + "\n")
for folder in folders:
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        if name.endswith(".pth"):
            lines = [line for line in read(path).splitlines() if line.strip() and not line.startswith("#")]
            lines = [line if line.startswith("import") else os.path.join(folder, line) for line in lines]
            # A line of code may import a module that lies beside its file.
            write(os.path.join(own, name), moved("\n".join([folder, *lines])) + "\n")
        elif name.startswith("_") and name.endswith(".py") and tree in read(path):
            write(os.path.join(own, name), moved(read(path)))

# A script names its interpreter, so each one that is for this Python is written again.
for folder in [sysconfig.get_path("scripts"), os.path.join(site.getuserbase(), "bin")]:
    for name in os.listdir(folder) if os.path.isdir(folder) else []:
        path = os.path.join(folder, name)
        if os.path.isfile(path) and os.access(path, os.R_OK) and os.path.getsize(path) < 10_000:
            opening, _, rest = read(path).partition("\n")
            if opening.startswith("#!" + os.path.dirname(sys.executable) + "/python"):
                write(os.path.join(overlay, "bin", name), f"#!{overlay}/bin/python\n{rest}")
