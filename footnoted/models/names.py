"""The names that Temporal stores in histories. Add to them, but never change one.

An activity's name is stored too. It is given where the activity is defined.
"""

from enum import StrEnum


class WorkflowName(StrEnum):
    RESEARCH = "ResearchWorkflow"
    INVESTIGATE = "InvestigateWorkflow"
    AUDIT = "AuditWorkflow"
    TABLE = "TableWorkflow"
    ROW = "RowWorkflow"
    DIFF = "DiffWorkflow"
    WATCH = "WatchWorkflow"


class PatchName(StrEnum):
    """A history without a patch's marker takes the steps that release 1 took."""

    ANALYST = "analyst"
    KINDS = "kinds-of-sentence"


class SignalName(StrEnum):
    PAUSE = "pause"
    RESUME = "resume"
    FINISH = "finish"  # The run goes on, and ends with what it has.
    FAULT = "fault"  # A child asks its parent to pause the run.
    PAUSE_STATE = "hold"  # A parent tells its child that the run was paused or resumed.


class QueryName(StrEnum):
    STATUS = "status"
    PLAN = "plan"


class UpdateName(StrEnum):
    REVIEW_PLAN = "review_plan"


class FailureType(StrEnum):
    """The `type` of an `ApplicationError`, by which a workflow or the client decides what to do."""

    INVALID_INPUT = "InvalidInput"
    SETTINGS_FAULT = "NeedsMending"  # The run pauses until a person corrects a setting.
    MODEL_FAULT = "ModelFault"
    PROMPT_FAULT = "PromptFault"  # The model fails at one prompt, though it answers another.
    SEARCH_FAULT = "SearchFault"  # No back end answers, and waiting has not helped.
    UNUSABLE_REPLY = "Unusable"
    OVER_BUDGET = "OverBudget"
    WAITED_TOO_LONG = "WaitedTooLong"  # Nobody reviewed the plan, or resumed the run, in time.
    CACHE_DOWN = "CacheDown"
    # When an activity raises one of `footnoted.errors`, Temporal uses the class's name as the type.
    FOOTNOTED_ERROR = "FootnotedError"
    USAGE_ERROR = "UsageError"
    NOT_FOUND = "NotFound"
    CONFLICT = "Conflict"
    STORE_FAULT = "StoreFault"
