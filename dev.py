"""Run a command in the project's own environment, after setting that up: python dev.py COMMAND...

It needs only Python. It puts uv in .tools, and uv puts betastar and its dependencies in .venv.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".tools" / ("Scripts" if os.name == "nt" else "bin")


def find_uv():
    return shutil.which("uv") or shutil.which("uv", path=TOOLS)


def main(command):
    if not command:
        sys.exit(__doc__)
    if not find_uv():
        print("Setting up, which happens only once.", file=sys.stderr)
        venv.create(TOOLS.parent, with_pip=True)
        subprocess.run([TOOLS / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    # Running betastar does not need the test tools.
    groups = ["--no-dev"] if command[0] == "betastar" else []
    return subprocess.call([find_uv(), "run", "--quiet", "--project", ROOT, *groups, *command])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
