"""Pure functions over text in any script: layout, sentences, words, language and figures."""
