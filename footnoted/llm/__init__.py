"""Talking to any OpenAI-compatible chat endpoint."""
