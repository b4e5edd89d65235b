import os

import pytest

from job.processes.cores import usable_cores

V2, V1 = "sys/fs/cgroup/", "sys/fs/cgroup/cpu/"


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({V2 + "cpu.max": "max 100000\n"}, 8),
        ({V2 + "cpu.max": "100000 100000\n"}, 1),
        ({V2 + "cpu.max": "25000 100000\n"}, 1),
        ({V2 + "cpu.max": "150000 100000\n"}, 2),
        ({V2 + "cpu.max": "6400000 100000\n"}, 8),
        ({V1 + "cpu.cfs_quota_us": "-1\n", V1 + "cpu.cfs_period_us": "100000\n"}, 8),
        (
            {
                "proc/self/cgroup": "2:cpu,cpuacct:/docker/not-mounted\n",
                V1 + "cpu.cfs_quota_us": "100000\n",
                V1 + "cpu.cfs_period_us": "50000\n",
            },
            2,
        ),
        (
            {
                "proc/self/cgroup": "0::/jobs/ours\n",
                V2 + "jobs/cpu.max": "300000 100000\n",
                V2 + "jobs/ours/cpu.max": "500000 100000\n",
                V2 + "jobs/theirs/cpu.max": "100000 100000\n",
            },
            3,
        ),
    ],
)
def test_the_tightest_of_affinity_and_quotas_counts(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)))
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert usable_cores(tmp_path) == cores
