// A run's status and outcome as one word.

const UNDER_WAY = ["queued", "running", "paused"];

export const stateName = (status, outcome) =>
  status === "TASK_STATUS_COMPLETED"
    ? (outcome ?? "complete")
    : status.replace("TASK_STATUS_", "").toLowerCase();

export const stateOf = (report) => stateName(report.status, report.metadata.outcome);

export const hasEnded = (report) => !UNDER_WAY.includes(stateOf(report));
