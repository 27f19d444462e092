import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from engines import machine
from engines.machine import on_fast_cores, usable_cores

SIBLINGS = {
    f"sys/devices/system/cpu/cpu{n}/topology/thread_siblings_list": f"{n % 4},{n % 4 + 4}" for n in range(8)
}


def capacities(*each):
    return {f"sys/devices/system/cpu/cpu{n}/cpu_capacity": str(value) for n, value in enumerate(each)}


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS is asked in another way")
@pytest.mark.parametrize(
    ("allowed", "files", "cores"),
    [
        (range(8), {}, 8),
        (range(8), SIBLINGS, 4),
        ([0, 4, 1], SIBLINGS, 2),
        (range(8), capacities(*[530] * 4, *[1024] * 4), 4),
        (range(4), capacities(*[530] * 4, *[1024] * 4), 4),
        (range(8), capacities(*[280] * 4, *[780] * 3, 1024), 4),
        (range(4), capacities(*[1024] * 4), 4),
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
    write(tmp_path, files)
    assert usable_cores(tmp_path) == cores


@pytest.mark.parametrize(
    ("levels", "cores"),
    [({"Performance": 8, "Efficiency": 2}, 8), ({"Performance": 4, "Efficiency": 6}, 4), ({}, 10)],
)
def test_a_mac_counts_all_but_its_efficiency_cores(monkeypatch, levels, cores):
    facts = {"hw.physicalcpu": bytes([10, 0, 0, 0]), "hw.nperflevels": bytes([len(levels), 0, 0, 0])}
    for level, (name, count) in enumerate(levels.items()):
        facts[f"hw.perflevel{level}.name"] = f"{name}\0".encode()
        facts[f"hw.perflevel{level}.physicalcpu"] = bytes([count, 0, 0, 0])
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(machine, "_sysctl", facts.get)
    assert usable_cores() == cores


@pytest.mark.skipif(sys.platform != "linux" or usable_cores() < 2, reason="it needs two of Linux's cores")
def test_new_threads_keep_to_the_fast_cores_unless_they_are_too_many(tmp_path):
    allowed = os.sched_getaffinity(0)
    write(tmp_path, capacities(*[400] * max(allowed), 1024))

    def cores_of_a_new_thread(threads):
        with on_fast_cores(threads, tmp_path), ThreadPoolExecutor(1) as pool:
            return pool.submit(os.sched_getaffinity, 0).result()

    assert cores_of_a_new_thread(1) == {max(allowed)}
    assert cores_of_a_new_thread(2) == allowed
    assert os.sched_getaffinity(0) == allowed
