"""Tuning of the garbage collector, for the processes that footnoted itself starts."""

import atexit
import gc


def collect_less_often() -> None:
    """Call this before the heavy imports. It saves a tenth of a short run's CPU time.

    Importing makes many lasting objects. By default the collector looks through them hundreds of
    times, and once more at exit.
    """
    # A finished workflow is old and cyclic, so the older generations are not put off any further.
    gc.set_threshold(200_000, 1, 1)
    atexit.register(gc.freeze)
