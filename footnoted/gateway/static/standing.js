// A run's status and outcome as one word.

const UNDER_WAY = ["queued", "running", "paused"];

export const standing = (status, outcome) =>
  status === "TASK_STATUS_COMPLETED"
    ? (outcome ?? "complete")
    : status.replace("TASK_STATUS_", "").toLowerCase();

export const standingOf = (report) => standing(report.status, report.metadata.outcome);

export const hasEnded = (report) => !UNDER_WAY.includes(standingOf(report));
