"""The workflows, which decide the order of steps.

Temporal replays this code, so it reads no file, setting or network, and no clock but Temporal's.
"""
