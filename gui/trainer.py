"""Starting, steering and remembering runs of training."""

from collections.abc import Callable
from dataclasses import replace

from engine import analysis
from engine.analysis import Result
from engine.model.descent import Checkpoint
from engine.runs import Run, sweep
from engine.work import Work
from gui.jobs import Jobs
from gui.live import LiveRun, Speed

MOST_RUNS = 24
TRAINING, SWEEPING = "train", "sweep"


class Trainer:
    def __init__(self, jobs: Jobs, changed: Callable[[], None]) -> None:
        self._jobs, self._changed = jobs, changed
        self.result: Result | None = None
        self.runs: tuple[Run, ...] = ()
        self.live: LiveRun | None = None
        self.failure: str | None = None
        """Why the current choices cannot be fitted."""
        self.speed: Speed = "watch"
        self._attempted: object = None
        self._followed: object = None

    def reset(self, result: Result | None, runs: tuple[Run, ...]) -> None:
        self.cancel()
        self.result, self.runs, self.failure, self._attempted = result, runs, None, None

    def follow(self, work: Work) -> bool:
        """Drop whatever was for other choices. True if an exact fit should now run by itself."""
        wanted = work.dataset, work.spec
        if wanted == self._attempted:
            return False
        if wanted != self._followed:
            self.cancel()
        self._followed = wanted
        self.failure = self._attempted = None
        for known in (self.result, *(run.result for run in reversed(self.runs))):
            if known and (known.dataset, known.spec) == wanted:
                self.result, self._attempted = known, wanted
                return False
        return work.spec is not None and not work.spec.training.descends

    def train(
        self, work: Work, is_automatic: bool = False, is_paused: bool = False, resume: Checkpoint | None = None
    ) -> None:
        dataset, spec = work.dataset, work.spec
        assert spec is not None
        speed = "flat out" if is_automatic else self.speed
        live = self.live = LiveRun(spec, speed, is_paused, resume.position.step if resume else 0)
        self._attempted, self.failure = (dataset, spec), None
        earlier = next((run for run in self.runs if resume and run.result is self.result), None)

        def done(result: Result) -> None:
            self.live, self.result = None, result
            seconds = result.seconds - live.waited + (earlier.seconds if earlier else 0)
            self.runs = tuple(run for run in self.runs if run is not earlier)
            self._keep([Run(earlier.number if earlier else 0, result, seconds, is_automatic=is_automatic)])

        def failed(message: str) -> None:
            self.live, self.failure = None, message
            self._changed()

        self._jobs.start(TRAINING, "Training", lambda: analysis.train(dataset, spec, resume), done, failed, live.watch)
        self._changed()

    def train_further(self, work: Work) -> None:
        """As far again as the run has come."""
        if self.result and (checkpoint := self.result.fit.checkpoint):
            more = max(checkpoint.position.step, self.result.fit.trace.course.steps_an_epoch)
            self.train(work, resume=replace(checkpoint, until=checkpoint.position.step + more))

    def sweep(self, work: Work, failed: Callable[[str], None]) -> None:
        spec = work.spec
        assert spec is not None
        self._jobs.start(SWEEPING, "Trying learning rates", lambda: sweep(work.dataset, spec), self._keep, failed)
        self._changed()

    def _keep(self, new: list[Run]) -> None:
        def repeats(old: Run, run: Run) -> bool:
            is_same = (old.result.dataset, old.result.spec) == (run.result.dataset, run.result.spec)
            return is_same and old.result.fit.trace.states[-1].step == run.result.fit.trace.states[-1].step

        is_automatic = all(run.is_automatic for run in new)
        kept = [
            old
            for old in self.runs
            if not (old.is_automatic and is_automatic) and not any(repeats(old, run) for run in new)
        ]
        if any(run.verdict for run in new):
            kept = [replace(old, verdict="") for old in kept]
        for run in new:
            kept.append(replace(run, number=run.number or 1 + max((old.number for old in kept), default=0)))
        self.runs = tuple(kept[-MOST_RUNS:])
        self._changed()

    def adopt(self, run: Run) -> None:
        self.cancel()
        self.result, self._attempted = run.result, None

    def forget_others(self) -> None:
        self.runs = tuple(run for run in self.runs if run.result is self.result)
        self._changed()

    def set_speed(self, speed: Speed) -> None:
        self.speed = speed
        if self.live:
            self.live.speed = speed

    def pause(self, is_paused: bool) -> None:
        if self.live:
            self.live.is_paused = is_paused
            self._changed()

    def step(self) -> None:
        if self.live:
            self.live.steps_granted += self.live.is_paused
            self.pause(True)

    def stop(self) -> None:
        """Descent keeps what it has reached. An exact fit has nothing to keep."""
        if self.live and self.live.spec.training.descends and self.live.trace():
            self.live.is_stopping = True
        else:
            self.cancel()
        self._changed()

    def cancel(self) -> None:
        self._jobs.cancel(TRAINING)
        self._jobs.cancel(SWEEPING)
        self.live = None
