"""Pure functions over text and sources."""
