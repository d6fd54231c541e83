"""The steps that need judgement: by a chat model, or by extraction when no model is set."""
