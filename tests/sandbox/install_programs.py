"""Installs conda-forge packages without conda. Usage: install_programs.py PREFIX SPEC..."""

import asyncio
import sys
import tempfile
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def install_programs(prefix: Path, specs: list[str]) -> None:
    # The cache sits beside the prefix so that files are linked, not copied, and then goes.
    with tempfile.TemporaryDirectory(dir=prefix.parent) as cache:
        records = await solve(
            ["conda-forge"],
            specs,
            gateway=Gateway(cache_dir=Path(cache, "index")),
            virtual_packages=VirtualPackage.detect(),
        )
        await install(records, prefix, cache_dir=Path(cache, "packages"), show_progress=False)


if __name__ == "__main__":
    asyncio.run(install_programs(Path(sys.argv[1]), sys.argv[2:]))
