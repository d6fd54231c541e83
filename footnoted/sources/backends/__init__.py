"""Search services, one to a file, behind `base.Backend`. `sources.choice` lists them by name."""
