"""Packs the programs, and the sources to build them again, into one archive."""

import subprocess
import tarfile
from pathlib import Path

from gpu import paths
from gpu.build import Build

NAME = "strew-gpu"
MOST_BYTES = 50 << 20


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", "-C", paths.ROOT, *arguments], text=True).strip()


def describe_sources() -> str:
    """An unpacked bundle is no repository, and its sources may have been changed since."""
    return git("describe", "--always", "--dirty") if (paths.ROOT / ".git").exists() else "a bundle's sources"


def pack(build: Build) -> Path:
    archive = build.folder / f"{NAME}.tar.xz"
    sources = git("ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    with tarfile.open(archive, "w:xz") as bundle:
        for source in sources:
            bundle.add(paths.ROOT / source, f"{NAME}/{source}", recursive=False)
        bundle.add(build.programs, f"{NAME}/{paths.DEFAULT_BUILD / paths.PROGRAMS}")
        if build.googletest:
            bundle.add(build.googletest, f"{NAME}/build/googletest")

    size = archive.stat().st_size
    print(f"{archive}: {size / (1 << 20):.1f} MiB")
    if size > MOST_BYTES:
        raise SystemExit(f"error: that is over {MOST_BYTES >> 20} MiB; bundle fewer parts, in another --build")
    return archive
