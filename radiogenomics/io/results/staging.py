"""Where files wait to be moved into a result folder."""

import shutil
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from radiogenomics.io.results import layout

STAGING_FOLDERS = (layout.STAGING, *(f"{name}/{layout.STAGING}" for name in (layout.CASES, layout.PRIVATE)))


@dataclass(frozen=True)
class Staging:
    """The place of one set of files. It can be handed to another process."""

    root: Path
    token: str = field(default_factory=lambda: uuid.uuid4().hex[:8])

    def path(self, name: str) -> Path:
        """cases/ and private/ stage their own files: one may be another disk, and the other is private."""
        top, _, rest = name.partition("/")
        if top in (layout.CASES, layout.PRIVATE):
            return self.root / top / layout.STAGING / self.token / rest
        return self.root / layout.STAGING / self.token / name

    def discard(self) -> None:
        for name in STAGING_FOLDERS:
            shutil.rmtree(self.root / name / self.token, ignore_errors=True)
