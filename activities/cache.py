"""Answering a repeated question from the cache."""

from temporalio import activity

from activities.services import Activities
from footnoted.models.dossier import Recalled
from footnoted.models.request import Job


class Caching(Activities):
    @activity.defn(name="recall")
    async def recall(self, job: Job) -> Recalled:
        return Recalled()
