"""Watches, and their changes."""

from fastapi import APIRouter

router = APIRouter(tags=["watches"])
