"""Thin Temporal adapters over the library. Histories store activity names: never change one."""
