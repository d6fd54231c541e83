"""A real Temporal server that is started and stopped for the user, one for each home.

`program` finds the `temporal` program, `server` starts and stops it, `keeper` is the process that
stops it once nobody uses it, and `attach` connects a command to it.
"""
