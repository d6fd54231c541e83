"""Find the `temporal` program, or fetch it once for all of a user's homes."""

import logging
import shutil
import sys
from pathlib import Path

from filelock import AsyncFileLock
from platformdirs import user_cache_path
from pydantic import Field
from pydantic_settings import BaseSettings

from footnoted.errors import FootnotedError, UsageError
from footnoted.settings import Settings

PACKAGE = "temporalio-cli >=1.7,<2"

log = logging.getLogger(__name__)


class ProgramSettings(BaseSettings):
    model_config = Settings.model_config

    temporal_binary: str | None = None
    conda_channel: str = "conda-forge"  # a channel's name, a mirror's URL or a local folder
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("footnoted"))


async def find_program() -> Path:
    settings = ProgramSettings()
    if settings.temporal_binary:
        if program := _executable(settings.temporal_binary):
            return program
        raise UsageError(
            f"FOOTNOTED_TEMPORAL_BINARY: {settings.temporal_binary} is not a program that can run."
        )
    return _executable("temporal") or await _cached(settings)


def _executable(name: str) -> Path | None:
    found = shutil.which(Path(name).expanduser())
    return Path(found).absolute() if found else None


async def _cached(settings: ProgramSettings) -> Path:
    root = settings.cache_dir.expanduser().absolute() / "temporal"
    prefix, complete = root / "env", root / "complete"
    if not (complete.exists() and _installed(prefix)):
        # Warn before taking the lock, since a command that waits for another's download is slow
        # too.
        log.warning(
            "Downloading the Temporal server, once: about 50 MB, which takes 600 MB in %s. "
            "To use your own instead, set FOOTNOTED_TEMPORAL_BINARY.",
            root,
        )
        async with AsyncFileLock(root / "download.lock"):
            if not (complete.exists() and _installed(prefix)):
                complete.unlink(missing_ok=True)
                await _install(settings.conda_channel, root, prefix)
                complete.touch()
    if program := _installed(prefix):
        return program
    raise FootnotedError(f"The package installed in {prefix} holds no `temporal` program.")


def _installed(prefix: Path) -> Path | None:
    name = "temporal.exe" if sys.platform == "win32" else "temporal"
    places = (prefix / folder / name for folder in ("bin", "Library/bin", "Scripts"))
    return next((place for place in places if place.is_file()), None)


async def _install(channel: str, root: Path, prefix: Path) -> None:
    import rattler  # slow to import, and needed once

    scratch = root / "download"
    # A download that was killed may have left these folders behind.
    for leftover in (prefix, scratch):
        shutil.rmtree(leftover, ignore_errors=True)
    try:
        records = await rattler.solve(
            [_channel(channel)],
            [PACKAGE],
            gateway=rattler.Gateway(cache_dir=scratch / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, target_prefix=prefix, cache_dir=scratch / "packages", show_progress=False
        )
    except Exception as error:  # rattler's errors have no base class of their own
        raise FootnotedError(
            f"The Temporal server could not be downloaded: {error}\n"
            "Set FOOTNOTED_CONDA_CHANNEL to a mirror of conda-forge or a local channel, "
            "or install Temporal's CLI and put `temporal` on PATH."
        ) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _channel(name: str) -> str:
    folder = Path(name).expanduser()
    return folder.resolve().as_uri() if folder.is_dir() else name
