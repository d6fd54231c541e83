"""A simulated outside world for research agents: a model API, a search engine and web pages.

POST /v1/chat/completions, /v1/embeddings (OpenAI); GET /search?q=&format=json (SearXNG), /page/ID;
GET /stats (?log=1 adds a timeline); POST /reset; POST /faults with any fields of `Faults`.
A token is four characters, and a reply is cut at its cap.
Replies depend only on the request and the faults, so runs repeat.
The model copies sentences from its prompt, first those that share the most words with the question.
This measures cost, speed and robustness, not quality.
Shown `<passage id="p1">` blocks, it cites them as `[p1]` and puts their ids in fields named
`*passage*`. Shown `<claim id="c1">` blocks, it fills a list named `*verdict*` with one entry each,
quoting the nearest sentence. Asked for "about N words", it writes N. A score out of 100 is 85.
Shown `<column id="c1">` blocks, it fills the field of that name from the nearest sentence.
An enum gets a value from `USUAL`, else its first.
With `--analyst 1` it knows footnoted's steps, and its replies have a strong model's sizes.

Run it with `python -m tests.support.mock_world --help`.
"""
