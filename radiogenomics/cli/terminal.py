"""Messages and progress bars."""

from collections.abc import Iterable, Iterator

from rich.console import Console

from radiogenomics.core.progress import Reporter


class Terminal(Reporter):
    """Prints the messages and draws the progress bars that the command does. Give one as `reporter`.

    Examples
    --------
    >>> checked = rg.check("mri/P0000", reporter=rg.Terminal())  # doctest: +ELLIPSIS
    P0000...
    """

    def __init__(self) -> None:
        self.console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)

    def say(self, text: str) -> None:
        self.console.print(text)

    def track[Item](self, items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
        from rich import progress

        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(elapsed_when_finished=True),
        )
        with progress.Progress(*columns, console=self.console, refresh_per_second=2) as bar:
            yield from bar.track(items, total=total, description=description)
