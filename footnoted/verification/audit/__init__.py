"""Checking anyone's report against the sources that it links."""
