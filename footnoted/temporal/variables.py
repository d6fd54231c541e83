"""The TEMPORAL_ variables, which can be read without importing Temporal's SDK."""

import os

from footnoted.settings.env_file import env_file_values


def is_embedded() -> bool:
    return "TEMPORAL_ADDRESS" not in temporal_variables()


def temporal_variables() -> dict[str, str]:
    given = {**env_file_values(), **os.environ}
    return {name: value for name, value in given.items() if name.startswith("TEMPORAL_") and value}
