"""The steps that need judgement. A chat model does them, or extraction when no model is set."""
