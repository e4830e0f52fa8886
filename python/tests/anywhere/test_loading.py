import json
import shutil
from pathlib import Path

import pytest
from unified import array

import warpsmith


@pytest.fixture
def copied(stem, tmp_path):
    """The sm_75 PTX under an awkward name, with its manifest beside it."""
    for suffix in ("json", "ptx"):
        copy = shutil.copy(f"{stem}.sm_75.{suffix}", tmp_path / f"a [b].sm_75.{suffix}")
    return copy


def test_a_card_takes_its_best_architecture(kernels, stem):
    assert kernels["capability"](array([0], "u4")).to_list() == [90]
    oldest = warpsmith.load(f"{stem}.sm_75.ptx")
    assert oldest["capability"](array([0], "u4")).to_list() == [75]
    with pytest.raises(warpsmith.LoadError, match="requires sm_80"):
        oldest["on_ampere"](array([0], "u4"))


def test_kernels_are_listed_and_described(kernels):
    assert repr(kernels["saxpy"]) == "saxpy(a: f32, x: &[f32], y: Each<f32, 4>)"
    assert "saxpy" in kernels
    with pytest.raises(KeyError, match=r"no kernel `daxpy`, only .*saxpy"):
        kernels["daxpy"]


def test_files_saved_on_windows_load(copied):
    for path in (copied, copied.with_suffix(".json")):
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    kernels = warpsmith.load(copied.parent / "a [b]")
    assert kernels["capability"](array([0], "u4")).to_list() == [75]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"version": 2}, "has format 2"),
        ({"kernels": [{}]}, "not a kernel manifest"),
        ({"arch": "sm_120"}, "built for sm_120, and GPU 0 is sm_90"),
    ],
)
def test_a_wrong_manifest_is_named(copied, change, reason):
    manifest = copied.with_suffix(".json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(warpsmith.LoadError, match=reason):
        warpsmith.load(copied)["capability"](array([0], "u4"))


def test_wrong_ptx_gives_the_compilers_log(copied):
    copied.write_text(copied.read_text().replace("ret;", "frobnicate;"))
    with pytest.raises(warpsmith.LoadError, match="frobnicate"):
        warpsmith.load(copied)["capability"](array([0], "u4"))


def test_missing_files_are_named(copied):
    with pytest.raises(warpsmith.LoadError, match="build-ptx"):
        warpsmith.load(copied.parent / "other" / "demo")
    for near in (copied.parent, copied.parent / "other", copied.with_suffix("")):
        with pytest.raises(warpsmith.LoadError, match=r"give `.*/a \[b\]`, or run"):
            warpsmith.load(near)
    copied.with_suffix(".json").unlink()
    with pytest.raises(warpsmith.LoadError, match=r"cannot read .*json"):
        warpsmith.load(copied)


def test_a_manifest_with_no_number_types_takes_bytes():
    stored = Path(__file__).parents[3] / "tests/toolchain/tests/fixtures/version_1.ptx"
    scale, to = warpsmith.load(stored)["scale"], array([0] * 4, "u1")
    assert scale(bytes([3, 0, 0, 0]), array([2, 1, 0, 0], "u1"), to).to_list() == [6, 3, 0, 0]
