"""The example plans of a compiler stack and a benchmark, with conda-forge's MLIR and PyTorch."""

import shutil

import pytest
from harness import ROOT
from nightly_project import by_id


def copy_example(folder, plan, recipes):
    shutil.copytree(ROOT / "recipes" / recipes, folder / "recipes" / recipes)
    return shutil.copytree(ROOT / "configs/plans", folder / "configs/plans") / plan


@pytest.mark.slow
def test_a_change_to_the_last_stage_builds_only_that(pkgbuild, tmp_path):
    plan = copy_example(tmp_path, "mlir-stack.yaml", "mlir-stack")
    assert list(by_id(pkgbuild.json("nightly", plan)).values()) == ["built"] * 3

    demo = tmp_path / "recipes/mlir-stack/demo/src/pixel.mlir"
    demo.write_text(demo.read_text().replace("1024", "4096"))
    assert by_id(pkgbuild.json("nightly", plan)) == {
        "pass-cpu": "unchanged",
        "opt-cpu": "unchanged",
        "demo-cpu": "built",
    }
    shifted = tmp_path / "dist/mlir-stack/latest/cells/demo-cpu/checks/demo/pixel.mlir"
    assert "arith.constant 12 : index" in shifted.read_text()


@pytest.mark.slow
def test_the_benchmark_runs_against_each_release(pkgbuild, tmp_path):
    plan = copy_example(tmp_path, "benchmark.yaml", "torch-benchmark")
    (tmp_path / "dist/torch-prerelease").mkdir(parents=True)
    report = pkgbuild.json("nightly", plan, "--only", "torch=2.10", "--only", "torch=2.13")
    assert len(report["cells"]) == 4
    for cell in report["cells"]:
        if cell["axes"]["toolkit"] == "cpu":
            results = cell["results"]["benchmark"]
            assert results["torch"].startswith(cell["axes"]["torch"]) and results["matmul (ms)"] > 0
        else:
            assert cell["skipped_tests"] == ["the check benchmark needs a GPU"]
