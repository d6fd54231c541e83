"""Search services, one in each file. They build on `base`, and `sources.choice` lists them."""
