"""Start a research table, and read it as it fills in."""

from fastapi import APIRouter

router = APIRouter(tags=["tables"])
