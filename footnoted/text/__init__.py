"""Pure functions over text in any script: sentences, tokens, language, names and figures."""
