"""Find the `temporal` program, or fetch it once for all of a user's homes."""

import logging
import os
import shutil
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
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

    from footnoted.network import describe_network

    scratch = root / "download"
    # A download that was killed may have left these folders behind.
    for leftover in (prefix, scratch):
        shutil.rmtree(leftover, ignore_errors=True)
    try:
        source = rattler.Channel(_channel(channel))
        async with _http_proxy_for(source.base_url) as proxy:
            with _only_proxy(proxy):
                client = rattler.Client.default_client()
            records = await rattler.solve(
                [source],
                [PACKAGE],
                gateway=rattler.Gateway(cache_dir=scratch / "index", client=client),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            packages = scratch / "packages"
            await rattler.install(
                records, prefix, cache_dir=packages, client=client, show_progress=False
            )
    except UsageError:
        raise
    except Exception as error:  # rattler's errors have no base class of their own
        raise FootnotedError(
            f"The Temporal server could not be downloaded: {error}\n"
            f"It was tried with {describe_network()}. "
            "Set FOOTNOTED_CONDA_CHANNEL to a mirror of conda-forge or a local channel, "
            "or install Temporal's CLI and put `temporal` on PATH."
        ) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@asynccontextmanager
async def _http_proxy_for(url: str) -> AsyncIterator[str | None]:
    """Give the proxy for a channel in a form that rattler can use, which SOCKS is not."""
    from footnoted.network import proxy_for
    from footnoted.temporal.embedded.socks_bridge import socks_bridge

    proxy = None if url.startswith("file:") else proxy_for(url)
    if proxy and proxy.startswith("socks"):
        async with socks_bridge(proxy) as bridge:
            yield bridge
    else:
        yield proxy


@contextmanager
def _only_proxy(proxy: str | None) -> Iterator[None]:
    """Replace the proxy variables for a moment. rattler obeys them over any proxy it is given."""
    ours = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), proxy) if proxy else {"NO_PROXY": "*"}
    names = [name for name in os.environ if name.upper().endswith("_PROXY")]
    users = {name: os.environ.pop(name) for name in names}
    os.environ.update(ours)
    try:
        yield
    finally:
        for name in ours:
            del os.environ[name]
        os.environ.update(users)


def _channel(name: str) -> str:
    folder = Path(name).expanduser()
    return folder.resolve().as_uri() if folder.is_dir() else name
