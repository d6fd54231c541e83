"""The steps as a chat model takes them. Each function makes at most one model call."""
