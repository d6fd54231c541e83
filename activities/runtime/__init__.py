"""What all activities share, and the parts of the worker that run them."""
