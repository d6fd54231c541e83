"""How a request becomes a job, and what a run takes over from earlier runs."""
