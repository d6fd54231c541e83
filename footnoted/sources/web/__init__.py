"""Searching the web and reading its pages. Start at `gather.Web`."""
