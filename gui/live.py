"""A run in progress. The worker feeds it and waits on it; the window reads it and steers it."""

import math
import time
from typing import Literal

from engine.base.progress import Progress, Stopped, report
from engine.model.spec import Spec
from engine.model.trace import Course, State, Tick, Trace, next_kept_step

Speed = Literal["slow", "steady", "watch", "flat out"]
STEPS_A_SECOND: dict[Speed, float] = {"slow": 2, "steady": 15}
# At the default speed a run takes about this long, with its early steps the slowest.
WATCHING_SECONDS = 4.0
USUAL_STEPS = 2_000
FRAME_SECONDS = 1 / 30


class LiveRun:
    def __init__(self, spec: Spec, speed: Speed, is_paused: bool = False, from_step: int = 0) -> None:
        self.spec, self.speed, self.is_paused = spec, speed, is_paused
        self.is_stopping = False
        self.steps_granted = 0
        self.waited = 0.0
        self._from_step, self._steps_taken = from_step, 0
        self._view: tuple[Course, list[State]] | None = None
        self._latest: State | None = None
        self._due = self._last_frame = time.monotonic()

    def trace(self) -> Trace | None:
        view, latest = self._view, self._latest
        if view is None or not (states := tuple(view[1])):
            return None
        return Trace(view[0], (*states, latest) if latest and latest.step > states[-1].step else states)

    def progress(self) -> Progress | None:
        view, latest = self._view, self._latest
        if view is None or latest is None:
            return None
        planned = view[0].planned_steps
        return Progress(
            f"{'Paused at' if self.is_paused else 'Training:'} step {latest.step:,}",
            latest.step / planned if planned else None,
        )

    def watch(self, event: object) -> bool:
        """Runs on the worker."""
        if isinstance(event, Course):
            self._latest, self._view = None, (event, [])
        elif isinstance(event, State) and self._view:
            self._latest, kept = event, self._view[1]
            if not kept or event.step >= next_kept_step(kept[-1].step):
                kept.append(event)
            if event.step >= self._from_step:
                self._hold()
        elif isinstance(event, Tick):
            # Waiting happens once the step's State is on view, so any step that must wait asks for one.
            now = time.monotonic()
            self._due = max(self._due, now - FRAME_SECONDS) + self._delay(event.step)
            if self.is_paused or self.is_stopping or max(self._due - now, now - self._last_frame) > FRAME_SECONDS:
                self._last_frame = now
                return True
        return False

    def _delay(self, step: int) -> float:
        if self.speed != "watch":
            return 1 / STEPS_A_SECOND.get(self.speed, math.inf)
        planned = (self._view and self._view[0].planned_steps) or USUAL_STEPS
        done, left = step - self._from_step, max(planned - self._from_step, 1)
        return min(WATCHING_SECONDS / ((done + 10) * math.log1p(left / 10)), 0.1) if done < left else 0.0

    def _hold(self) -> None:
        started = time.monotonic()
        if not self.spec.training.descends:
            self._due = started + 1 / STEPS_A_SECOND.get(self.speed, math.inf)
        while not self.is_stopping:
            if self.is_paused and self._steps_taken < self.steps_granted:
                self._steps_taken += 1
                break
            if not self.is_paused and (time.monotonic() >= self._due or self.speed == "flat out"):
                break
            time.sleep(0.005)
            report()
        self.waited += time.monotonic() - started
        if self.is_paused:
            self._due = time.monotonic()
        if self.is_stopping:
            raise Stopped
