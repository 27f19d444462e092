import os

import pytest

from engines.machine import usable_cores

SIBLINGS = {
    f"sys/devices/system/cpu/cpu{n}/topology/thread_siblings_list": f"{n % 4},{n % 4 + 4}" for n in range(8)
}


@pytest.mark.parametrize(
    ("allowed", "files", "cores"),
    [
        (range(8), {}, 8),
        (range(8), SIBLINGS, 4),
        ([0, 4, 1], SIBLINGS, 2),
        (range(8), {"sys/fs/cgroup/cpu.max": "max 100000"}, 8),
        (range(8), {"proc/self/cgroup": "0::/a/b", "sys/fs/cgroup/a/cpu.max": "250000 100000"}, 2),
        (
            range(8),
            {"sys/fs/cgroup/cpu/cpu.cfs_quota_us": "50000", "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000"},
            1,
        ),
    ],
)
def test_cores_are_limited_by_affinity_siblings_and_quota(tmp_path, monkeypatch, allowed, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(allowed), raising=False)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert usable_cores(tmp_path) == cores
