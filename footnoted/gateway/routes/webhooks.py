"""The secret that signs webhooks, and what became of them."""

from fastapi import APIRouter

router = APIRouter(tags=["webhooks"])
