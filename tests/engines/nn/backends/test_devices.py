"""What `auto` means on machines other than this one, which are simulated."""

import logging
import sys
from dataclasses import replace

import pytest
import torch

from engines import machine, native
from engines.contract import Runtime
from engines.errors import TtsError
from engines.nn.compute import choose_compute
from engines.nn.layers.torch_matmul import WeightOnly
from tests.support import seeded

NEEDS = {"int8": 1e9, "bf16": 3e9, "fp32": 5e9}


def settled(device="auto", precision="auto"):
    compute = choose_compute(Runtime(device, precision, 2), NEEDS.get)
    return compute.device, compute.format, compute.executor


@pytest.fixture
def no_kernels(monkeypatch):
    monkeypatch.setattr(native, "kernels", list)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX2")
    monkeypatch.setattr(machine, "memory", lambda: 16e9)
    monkeypatch.setattr(logging.getLogger("engines"), "propagate", True)


def gpu(monkeypatch, free, total=8e9):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: free is not None)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (free, total))


def test_without_our_kernels_torch_executes_each_format(no_kernels, monkeypatch):
    gpu(monkeypatch, None)
    assert settled() == ("cpu", "int8", "torch") and settled(precision="bf16") == ("cpu", "bf16", "torch")


@pytest.mark.parametrize(
    ("format", "executor", "of_codec"),
    [("int8", "native", "int8"), ("int8", "torch", "fp32"), ("bf16", "torch", "fp32")],
)
def test_a_codec_is_in_fp32_except_on_our_kernels(format, executor, of_codec):
    assert replace(seeded.weights({}), format=format, executor=executor).for_codec().format == of_codec


def test_windows_takes_fp32_if_that_fits_and_is_not_told_to_get_a_compiler(no_kernels, monkeypatch, caplog):
    gpu(monkeypatch, None)
    caplog.set_level(logging.INFO, "engines")
    monkeypatch.setattr(sys, "platform", "win32")
    assert settled() == ("cpu", "fp32", "torch")
    monkeypatch.setattr(machine, "memory", lambda: 4e9)
    assert settled() == ("cpu", "int8", "torch") and "compiler" not in caplog.text


@pytest.mark.skipif(not native.kernels(), reason="our kernels were not built")
def test_a_gpu_is_taken_only_if_it_is_named(monkeypatch):
    gpu(monkeypatch, 8e9)
    assert settled() == ("cpu", "int8", "native") and settled("cuda") == ("cuda", "bf16", "torch")


@pytest.mark.parametrize(("total", "rows"), [(24e9, 8), (8e9, 4), (6e9, 2), (4e9, 1)])
def test_a_step_has_as_many_rows_as_the_whole_card_has_room_for(monkeypatch, total, rows):
    gpu(monkeypatch, 3.5e9, total)
    assert choose_compute(Runtime("cuda"), NEEDS.get).width == rows


def test_a_gpu_is_used_only_if_the_model_fits_in_it(no_kernels, monkeypatch):
    gpu(monkeypatch, 4e9)
    assert settled("cuda")[0] == "cuda"
    with pytest.raises(TtsError, match=r"5\.0 GB on the GPU, which has 4\.0 GB free. Use --device cpu"):
        settled("cuda", "fp32")


def test_a_torch_without_its_private_functions_still_serves(no_kernels, monkeypatch):
    gpu(monkeypatch, None)
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported", raising=False)
    monkeypatch.delattr(torch, "_weight_int8pack_mm")
    product = WeightOnly(seeded.weights({}), lambda: torch.full((2, 16), 126.5), None)
    assert settled() == ("cpu", "fp32", "torch") and product(torch.ones(1, 16)).tolist() == [[16 * 126] * 2]
