"""Numbers, units and dates: reading them from text, and comparing them by value."""
