"""Each module has a `router`. A route under /api/ reaches data only through its caller's client."""
