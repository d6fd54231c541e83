"""Shannon's research API over HTTP, as a thin layer on `ResearchClient`."""
