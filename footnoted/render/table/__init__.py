"""A research table as a result, and in each format that it is exported in."""
