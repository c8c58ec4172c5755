"""How a study function tells its caller what it is doing."""

from collections.abc import Iterable, Iterator


class Reporter:
    """Says nothing. The command line passes a subclass that prints and draws progress bars."""

    def say(self, text: str) -> None:
        """Pass on a line of plain text."""

    def say_all(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.say(line)

    def track[Item](self, items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
        """Yield the items, counting them against the total."""
        yield from items


SILENT = Reporter()
