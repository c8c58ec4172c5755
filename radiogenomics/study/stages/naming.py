"""The stage before a case's others, in which the voxels choose among its contenders."""

from functools import partial

from radiogenomics.core.case import CaseResult, Quality
from radiogenomics.core.errors import InputError
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.io.files import fingerprint
from radiogenomics.study.stages.plan import Task, scan_checksum
from radiogenomics.study.stages.versions import checks_version, stage_version


def naming_key(task: Task) -> str:
    """Equal for two runs only if `name_scans` gives the same in both."""
    contents = []
    for role, scan in task.case.contenders:
        try:
            contents.append([role, scan.selector, scan_checksum(scan)])
        except InputError:
            contents.append([role])
    engine = task.settings.preprocess.brain_extraction
    return fingerprint([checks_version(), stage_version("prepare"), engine, task.case.protocol, contents])


def name_scans(task: Task) -> CaseResult:
    """A result whose measures give each sequence's place among the contenders."""
    from radiogenomics.imaging.engines import Source
    from radiogenomics.imaging.naming import choose_scans, recognise
    from radiogenomics.io.images.volumes import read_image
    from radiogenomics.study.engines import choose_engines

    case, engines = task.case, choose_engines(task.settings)
    sources = [Source(scan.name, partial(read_image, scan, Quality())) for _, scan in case.contenders]
    names = [role for role, _ in case.contenders]
    wanted = [role for role in case.protocol if role in SEQUENCES]
    choice = choose_scans(names, wanted, lambda index: recognise(sources[index], engines))
    return CaseResult(case.case_id, Quality(dict(choice)))
