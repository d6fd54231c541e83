"""Searching local folders. Start at `gather.Folders`."""
