"""What every workflow needs: its context, budget, pausing, model calls and retry policies."""
