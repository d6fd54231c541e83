"""Bytes to text, one file for each format. All of it blocks, so keep it off the event loop."""
