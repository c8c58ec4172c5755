"""Extract an archive on a SLURM cluster. Edit the resources, then run it on a login node:

    python configs/slurm.py /data/mri /data/results

It needs the `cluster` extra. Every node must see this Python and both folders under the same paths.
"""

import sys

from dask_jobqueue import SLURMCluster

import radiogenomics

CORES_PER_JOB = 8
MOST_JOBS = 10

if __name__ == "__main__":
    mri, out = sys.argv[1:]
    with SLURMCluster(
        queue=None,  # your partition; None is SLURM's default
        cores=CORES_PER_JOB,
        processes=1,  # each of a worker's threads runs one case in a process of its own
        memory=f"{3 * CORES_PER_JOB} GB",
        walltime="02:00:00",  # the cases of a job that runs out of time go to another
        scheduler_options={"dashboard": False},
    ) as cluster:
        cluster.adapt(minimum_jobs=1, maximum_jobs=MOST_JOBS)
        result = radiogenomics.extract(mri, out, scheduler=cluster.scheduler_address)
    print(f"{len(result.statuses)} cases, {len(result.failed)} failed. See {result.folder}")
    sys.exit(1 if result.failed else 0)
