"""Research tables: their rows and columns, and finding and checking each cell."""
