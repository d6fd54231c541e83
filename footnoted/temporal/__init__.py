"""The client's side of Temporal: connecting, starting runs, the embedded server and replay."""
