"""What a row's workflow does: read, fill in the cells and check them, for a few turns."""

from temporalio.exceptions import FailureError

from activities.cells import Cells
from footnoted.models.caveat import FINISHED_EARLY, Caveat
from footnoted.models.control import PauseState
from footnoted.models.evidence import FileCounts
from footnoted.models.names import FailureType
from footnoted.models.row_steps import (
    CellsStep,
    EndRowStep,
    RowProgress,
    RowResult,
    RowStep,
    WhyStopped,
)
from workflows.runtime import policies
from workflows.runtime.budget import Budget
from workflows.runtime.caveats import CaveatList
from workflows.runtime.model_calls import ModelCaller
from workflows.runtime.pause import PauseControl
from workflows.runtime.steps import execute, failure_code, failure_type, message_or_raise

_OF_THE_MODEL = (FailureType.MODEL_FAULT, FailureType.SETTINGS_FAULT)


class RowFiller:
    """Each step says which is to follow, and the one that leaves nothing to do stores the row."""

    def __init__(self, step: RowStep, pause: PauseControl) -> None:
        self._step = CellsStep(job=step.job, today=step.today, number=step.number)
        self._pause = pause
        self._model = ModelCaller(pause, Budget(step.allowance, []), CaveatList([]))
        self._progress = RowProgress(next="read")
        self._files: FileCounts | None = None
        self._fault: PauseState | None = None

    async def fill(self) -> RowResult:
        try:
            while self._progress.next:
                self._take_in(await self._next_step())
        except FailureError as error:
            failure = self._note(error)
            if failure_type(error) == FailureType.OVER_BUDGET:
                self._take_in(await self._end("budget"))
            else:
                self._take_in(await self._end("failed", failure))
        return RowResult(
            failure=self._progress.failure,
            fault=self._fault,
            files=self._files,
            calls=self._model.budget.calls,
            caveats=self._model.caveats.items,
        )

    async def _next_step(self) -> RowProgress:
        if self._progress.next == "fill":
            return await self._fill_cells()
        if self._progress.next == "judge":
            return await self._model.ask_or_do_without(Cells.judge, self._step, "Judge the cells")
        await self._pause.wait_until_running()
        if self._step.draft and self._pause.state.finish:
            self._model.caveats.add(FINISHED_EARLY)
            return await self._end("finished_early")
        return await execute(Cells.read, self._step, policies.SEARCH, "Read for the row")

    async def _fill_cells(self) -> RowProgress:
        job, summary = self._step.job, "Fill in the cells"
        model = self._model.portion(job.pipeline.shares.research if job.enable_verification else 1)
        try:
            return await model.ask(Cells.fill, self._step, summary)
        except FailureError as error:
            if failure_type(error) not in _OF_THE_MODEL:
                raise
            text = f"Some cells were filled in without the model. {self._note(error)}"
        self._model.caveats.add(Caveat(text=text, kind="degraded"))
        self._step = self._step.model_copy(update={"without_model": True})
        return await model.ask(Cells.fill, self._step, summary)

    async def _end(self, why: WhyStopped, failure: str | None = None) -> RowProgress:
        step = EndRowStep(**dict(self._step), why=why, failure=failure)
        return await execute(Cells.end, step, policies.ARCHIVE, "End the row")

    def _take_in(self, progress: RowProgress) -> None:
        self._progress, self._files = progress, progress.files or self._files
        self._step = self._step.model_copy(update={"draft": progress.draft})
        self._model.caveats.add(*progress.caveats)

    def _note(self, error: FailureError) -> str:
        """Return the failure's message, and remember a fault that other rows would meet too."""
        message = message_or_raise(error)
        if failure_type(error) in (*_OF_THE_MODEL, FailureType.SEARCH_FAULT):
            self._fault = PauseState(reason=message, coded=failure_code(error))
        return message
