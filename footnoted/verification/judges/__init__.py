"""The judges `rules`, `nli` and `llm`, and the comparisons that they share."""
