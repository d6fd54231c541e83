"""Compare two runs."""

from fastapi import APIRouter

router = APIRouter(tags=["diffs"])
