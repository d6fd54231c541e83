"""One owner's watches, reached as `client.watches`."""

from footnoted.client.backend import ClientBackend


class OwnerWatches:
    def __init__(self, backend: ClientBackend, owner: str) -> None:
        self._backend, self._owner = backend, owner
