import time


def wait_until(condition, what, seconds=90):
    """The condition's first true value. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s in vain for {what}."
        time.sleep(0.05)
    return value
