"""The stages of a run. Each returns its result, and `pipeline` alone changes the state."""
