"""One thread that advances every waiting job together, one pass through the model per step."""

from collections import deque
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from aschlab.models.backend import Reply, Request
from aschlab.models.backends.embedded.jobs import CausalModel, Prediction, Row, Scores, Steps, generate, score
from aschlab.models.backends.embedded.tokenizer import Text

# Prompt tokens taken on in one step. More would be no faster, and would hold finished replies back.
INTAKE = 1024


@dataclass
class Job:
    steps: Steps
    future: Future[Reply] = field(default_factory=Future)
    rows: list[Row] = field(default_factory=list)  # what it waits for; empty before its first step

    @property
    def size(self) -> int:
        return max((len(row.tokens) for row in self.rows), default=0)

    def advance(self, predictions: list[Prediction] | None) -> None:
        try:
            self.rows = next(self.steps) if predictions is None else self.steps.send(predictions)
        except StopIteration as end:
            with suppress(InvalidStateError):  # the caller has just canceled
                self.future.set_result(end.value)
        except Exception as error:
            self.fail(error)

    def fail(self, error: Exception) -> None:
        with suppress(InvalidStateError):
            self.future.set_exception(error)


class Worker:
    def __init__(self, text: Text, model: CausalModel) -> None:
        self.text, self._model = text, model
        self._scores = Scores()
        self._waiting: deque[Job] = deque()
        self._thread = ThreadPoolExecutor(1, "aschlab-model")
        self._closed = False

    def submit(self, request: Request) -> Future[Reply]:
        """Queue a job. Canceling the future drops it at the next step."""
        if request.kind == "score":
            job = Job(score(request, self.text, self._model, self._scores))
        else:
            job = Job(generate(request, self.text, self._model))
        self._waiting.append(job)
        self._thread.submit(self._drain)
        return job.future

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown()

    def _drain(self) -> None:
        running: list[Job] = []
        while not self._closed and (running := self._admit(running)):
            try:
                predictions = iter(self._model.predict([row for job in running for row in job.rows]))
            except Exception as error:
                for job in running:
                    job.fail(error)
                continue
            for job in running:
                job.advance(list(islice(predictions, len(job.rows))))
        if self._closed:
            for job in (*running, *self._waiting):
                job.future.cancel()

    def _admit(self, jobs: list[Job]) -> list[Job]:
        """The unfinished jobs, and as many waiting ones as leave room in the cache for all to grow."""
        running = [job for job in jobs if not job.future.done()]
        taken = 0
        while self._waiting and taken < INTAKE:
            job = self._waiting[0]
            if not job.rows and not job.future.done():
                job.advance(None)
            if not job.future.done():
                if running and sum(other.size for other in (*running, job)) > 0.75 * self._model.capacity:
                    break
                running.append(job)
                taken += job.size
            self._waiting.popleft()
        return running
