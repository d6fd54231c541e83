"""Reading and evaluating the arithmetic that a writer shows, and comparing it with figures."""
