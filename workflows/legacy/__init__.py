"""FROZEN: the stages of release 1, with every rule and number that decides their steps.

Runs that release 1 began are replayed and finished by this code. Any change to which steps it
takes, or to their order, stops those runs for good. Put new behaviour in new stages, and choose
between the two with `workflow.patched`. Start reading at `research.run`.

This package keeps its own copy of some of the library's rules, so that the library can change.
import-linter keeps it from importing them. In tests/workflow, test_replay.py and
test_frozen_rules.py catch a change here.
"""
