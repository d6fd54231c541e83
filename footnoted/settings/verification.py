"""Checking claims."""

from pydantic import BaseModel


class VerificationSettings(BaseModel):
    pass
