"""Describes the interpreter that runs it."""

import os
import platform
import site
import sys

from .channel import Channel


def _site_folders() -> list[str]:
    folders = [*site.getsitepackages()]
    if site.ENABLE_USER_SITE:
        folders.append(site.getusersitepackages())
    # Folders on the path come first, in its order. The others do not exist yet.
    present = [entry for entry in sys.path if entry in folders]
    return [*dict.fromkeys([*present, *folders])]


def main() -> None:
    abi = f"{sys.implementation.cache_tag}{sys.abiflags}"
    Channel().send(
        {
            "executable": sys.executable,
            "baseExecutable": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
            "prefix": sys.prefix,
            "version": platform.python_version(),
            "tag": f"{abi}-{sys.platform}-{platform.machine()}",
            "libraryFolder": os.path.basename(os.path.dirname(os.__file__)),
            "siteFolders": _site_folders(),
            "canFork": hasattr(os, "fork"),
        }
    )
