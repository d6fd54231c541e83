"""Thin Temporal adapters over the library. Names are stored in histories: never rename one."""
