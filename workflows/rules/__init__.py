"""The pure functions that decide which steps a run takes. Their numbers come from the job."""
