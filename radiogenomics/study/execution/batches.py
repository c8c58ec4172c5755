"""Folds and shuffles on this machine's cores."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice, takewhile
from typing import Any

from joblib import Parallel, cpu_count, delayed

from radiogenomics.core.progress import Reporter

# Few enough that little is wasted when a test stops early, and enough that workers seldom wait.
TASKS_PER_WORKER = 5


@dataclass(frozen=True)
class Workers:
    jobs: int | None
    reporter: Reporter

    def map(self, task: Callable[[Any], Any], items: Iterable[Any], description: str) -> Iterator[Any]:
        """Results in order. Work is handed out in batches, and only as results are asked for."""
        items = list(items)
        return self.reporter.track(self._results(task, iter(items)), description, len(items))

    def _results(self, task: Callable[[Any], Any], items: Iterator[Any]) -> Iterator[Any]:
        jobs = self.jobs or cpu_count()
        if jobs == 1:
            yield from map(task, items)
            return
        # Compiled kernels take no read-only arrays, which is what joblib makes of large ones.
        with Parallel(jobs, max_nbytes=None) as parallel:
            for batch in takewhile(bool, (list(islice(items, jobs * TASKS_PER_WORKER)) for _ in count())):
                yield from parallel(delayed(task)(item) for item in batch)
