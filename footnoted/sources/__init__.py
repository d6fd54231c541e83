"""Where evidence comes from: search back ends, the pages that they name, and local folders."""

from footnoted.sources.choice import backend_names, choose

__all__ = ["backend_names", "choose"]
