"""The example plans of a compiler stack and a benchmark, with conda-forge's MLIR and PyTorch."""

import hashlib
import json
import shutil

import pytest
from harness import CACHE, ROOT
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


def relabelled(pkgbuild, name, release, version):
    """Stands in for a pre-release: a release from the cache, with another version."""
    cached = next(CACHE.glob(f"packages/**/{name}-{release}-cpu*/info")).parent
    folder = shutil.copytree(cached, pkgbuild.folder / name, symlinks=True)
    (folder / "info/repodata_record.json").unlink()
    index = folder / "info/index.json"
    index.write_text(index.read_text().replace(release, version))
    paths = json.loads((folder / "info/paths.json").read_text())
    for entry in paths["paths"]:
        if entry["_path"].endswith("/site-packages/torch/version.py"):
            text = (folder / entry["_path"]).read_bytes().replace(release.encode(), version.encode())
            (folder / entry["_path"]).write_bytes(text)
            entry |= {"sha256": hashlib.sha256(text).hexdigest(), "size_in_bytes": len(text)}
    (folder / "info/paths.json").write_text(json.dumps(paths))
    package = pkgbuild.folder / f"{cached.name.replace(release, version)}.conda"
    pkgbuild("pack", folder, "-o", package, "--compression-level", "1")
    return package


@pytest.mark.slow
def test_the_benchmark_runs_against_each_release_and_the_pre_release(pkgbuild, tmp_path):
    plan = copy_example(tmp_path, "benchmark.yaml", "torch-benchmark")
    (tmp_path / "dist/torch-prerelease").mkdir(parents=True)
    pkgbuild("nightly", plan, "--only", "torch=2.13")
    packages = [relabelled(pkgbuild, name, "2.13.0", "2.14.0rc1") for name in ("libtorch", "pytorch")]
    pkgbuild("upload", "--to", "dist/torch-prerelease", *packages)
    report = pkgbuild.json("nightly", plan, "--parallel", "1")
    page = (tmp_path / "dist/benchmark/latest/index.html").read_text()
    assert len(report["cells"]) == 6
    for cell in report["cells"]:
        if cell["axes"]["toolkit"] == "cpu":
            results = cell["results"]["benchmark"]
            assert results["torch"].startswith(cell["axes"]["torch"]) and results["matmul (ms)"] > 0
            assert f">{results['torch']}<" in page
        else:
            assert cell["skipped_tests"] == ["the check benchmark needs a GPU"]
