"""Each module has a `router`. A route reaches data only through its caller's client."""
