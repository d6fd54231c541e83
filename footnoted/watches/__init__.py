"""Watches: questions that are asked again, and finding out whether their sources changed."""
