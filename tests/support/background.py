"""An event loop in a thread, for services that outlive a test and serve blocking ones too."""

import asyncio
import threading
from contextlib import contextmanager


@contextmanager
def in_background(manager):
    """Enter an asynchronous context manager on a loop of its own, and give its value."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    def run(coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result()

    try:
        value = run(manager.__aenter__())
        try:
            yield value
        finally:
            run(manager.__aexit__(None, None, None))
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
