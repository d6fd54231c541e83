"""Check claims against the passages that should back them."""
