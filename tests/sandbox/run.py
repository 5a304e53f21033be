#!/usr/bin/env python3
"""Runs a command against a local stand-in for AWS, installing what that needs first.

This file uses only the standard library, as it runs before anything is installed.
"""

import argparse
import os
import sys
from pathlib import Path

from tools import installed

HERE = Path(__file__).resolve().parent
OLDEST_PYTHON = (3, 11)
PROGRAMS = [
    "actionlint=1.7.12",
    "etcd=3.4.16",
    "kubernetes-client=1.34.3",
    "kubernetes-helm=4.2.0",
    "kubernetes-server=1.34.3",
    # The emulator and cfn-lint take much of the tests' time, and this build is an optimized one.
    "python=3.13.16",
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument(
        "--tools",
        metavar="DIR",
        type=Path,
        default=os.environ.get("EKSMITH_SANDBOX_TOOLS") or Path.home() / ".cache/eksmith/sandbox",
        help="where to keep the tools (default: $EKSMITH_SANDBOX_TOOLS or %(default)s)",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--serve",
        action="store_true",
        help="print the environment, and serve until stdin closes; a newline starts a new sandbox",
    )
    mode.add_argument("--shell", action="store_true", help="open a shell inside the sandbox")
    mode.add_argument(
        "--tools-only", action="store_true", help="run COMMAND with the tools, and no sandbox"
    )
    parser.add_argument("command", metavar="COMMAND", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    if arguments.command[:1] == ["--"]:
        del arguments.command[0]
    if bool(arguments.command) == (arguments.serve or arguments.shell):
        parser.error("give a COMMAND, --serve or --shell")
    return arguments


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("The sandbox needs Python {}.{} or newer.".format(*OLDEST_PYTHON))
    arguments = parse_arguments()
    tools = installed(arguments.tools.expanduser().resolve(), PROGRAMS)
    folders = [tools / "venv/bin", tools / "programs/bin", os.environ.get("PATH", os.defpath)]
    os.environ["PATH"] = os.pathsep.join(map(str, folders))
    # Or every start of a tool would compile it again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

    command = [os.environ.get("SHELL", "sh")] if arguments.shell else arguments.command
    if not arguments.tools_only:
        command = [str(tools / "venv/bin/python"), "-E", str(HERE / "serve.py"), *command]
    try:
        os.execvp(command[0], command)
    except OSError as error:
        sys.exit(f"Could not run {command[0]}: {error.strerror}")


if __name__ == "__main__":
    main()
