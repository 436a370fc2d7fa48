"""Loose files, device links, kernels' names and comparisons, all on what a real nvcc made."""

import json
import shutil
import struct

import pytest
from cuda_tools import HOST_COMPILER, compile_host_library, compile_kernel, link, nvcc, toolkit
from harness import ROOT, run, write_files
from wheels import compile_library, write_wheel

SHARED = "template <class T> __global__ void fill(T* x) { *x = 1; }\nvoid use_%s(int* x) { fill<<<1, 1>>>(x); }\n"

DRIVER = """
int cuInit(unsigned flags) { return STATUS; }
int cuDriverGetVersion(int* version) { *version = 13010; return 0; }
int cuDeviceGetCount(int* count) { *count = 3; return 0; }
int cuDeviceGet(int* device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetAttribute(int* value, int which, int device) { *value = which == 75 ? 8 + !device : 0; return 0; }
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """`wide` has sm_80 and sm_90, `narrow` only sm_80, and both have the kernel fill<int>."""
    folder = tmp_path_factory.mktemp("kernels")
    for name, numbers in [("wide", [80, 90]), ("narrow", [80])]:
        source = f"namespace ops {{ __global__ void {name}(float* x) {{ *x += 1; }} }}\n" + SHARED % name
        write_files(folder, {f"{name}.cu": source})
        targets = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in numbers]
        nvcc(folder, "-c", "--keep", *targets, f"{name}.cu")
    runtime = ["-L", next(toolkit().glob("targets/*/lib")), "-lcudart"]
    for name, objects in {"wide": ["wide.o"], "narrow": ["narrow.o"], "mixed": ["wide.o", "narrow.o"]}.items():
        run(HOST_COMPILER, "-shared", *objects, *runtime, "-o", f"lib{name}.so", cwd=folder)
    return folder


def test_partial_cover_names_the_kernels_that_the_gpu_lacks(pkgbuild, built):
    (refusal,) = pkgbuild.json("audit", built / "libmixed.so", "--gpu", "H100", status=1)["prediction"]["refusals"]
    assert refusal["kernels"] == ["ops::narrow(float*)", "void fill<int>(int*)"] and refusal["kernels_complete"]
    assert "    ops::narrow(float*)\n" in pkgbuild("audit", built / "libmixed.so", "--gpu", "H100", status=1).stdout


def test_verbose_shows_kernels_by_size_and_those_that_are_repeated(pkgbuild, built):
    sizes = pkgbuild.json("audit", "-v", built / "libmixed.so")["sizes"]
    kernels = {kernel["name"]: kernel["bytes"] for kernel in sizes["kernels"]}
    assert list(kernels) == ["void fill<int>(int*)", "ops::wide(float*)", "ops::narrow(float*)"]
    assert [(each["name"], each["copies"]) for each in sizes["repeated_kernels"]] == [("void fill<int>(int*)", 2)]


def test_loose_files_that_differ_in_their_architecture_are_one_choice(pkgbuild, built, tmp_path):
    (tmp_path / "p").mkdir()
    for number in [80, 90]:
        shutil.copy(next(built.glob(f"wide.*{number}*.cubin")), tmp_path / f"p/wide_sm{number}.cubin")
    write_files(tmp_path, {"p/empty.ptx": "", "p/empty.cubin": ""})
    report = pkgbuild.json("audit", "p", "--gpu", "H100")
    assert [file["path"] for file in report["files"]] == ["wide_sm80.cubin", "wide_sm90.cubin"]
    shutil.copy(next(built.glob("narrow*.cubin")), tmp_path / "p/narrow_sm80.cubin")
    answer = pkgbuild("audit", "p", "--gpu", "H100", status=1).stdout
    assert "narrow_sm80.cubin: no cover: no code for sm_90, only for sm_80" in answer
    # As a checkout on Windows has it.
    (tmp_path / "p/narrow.PTX").write_bytes(next(built.glob("narrow*.ptx")).read_bytes().replace(b"\n", b"\r\n"))
    assert pkgbuild.json("audit", "p", "--gpu", "H100")["prediction"]["through_ptx"] == 1
    assert "its PTX needs driver" in pkgbuild("audit", "p", "--gpu", "H100", "--driver", "13.0", status=1).stdout


def test_empty_loose_files_are_no_device_code(pkgbuild, tmp_path):
    write_files(
        tmp_path, {"p/a.ptx": "", "p/b.ptx": ".version 8.0\n.target sm_80\n.address_size 64\n", "p/c.hsaco": ""}
    )
    assert not pkgbuild.json("audit", "p")["has_device_code"]


def test_ptx_is_read_with_any_line_ends_and_what_is_not_read_is_named(pkgbuild, tmp_path):
    text = "// made by hand\n.version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k() { ret; }\n"
    (tmp_path / "old_mac.ptx").write_bytes(text.replace("\n", "\r").encode())
    report = pkgbuild.json("audit", "-v", "old_mac.ptx")
    assert [each["name"] for each in report["architectures"]] == ["compute_80"]
    assert [each["name"] for each in report["sizes"]["kernels"]] == ["k"]
    (tmp_path / "wide.ptx").write_text(text, encoding="utf-16")
    assert "wide.ptx is not read as PTX" in pkgbuild("audit", "wide.ptx").stdout
    code = (ROOT / "tests/fuzz/seeds/loose_code/hsaco").read_bytes()
    (tmp_path / "new.hsaco").write_bytes(code[:48] + b"\xfe" + code[49:])
    assert "new.hsaco is for a processor that pkgbuild does not know" in pkgbuild("audit", "new.hsaco").stdout


def test_a_kernel_library_of_rocm_must_have_the_processor(pkgbuild, tmp_path):
    (tmp_path / "p/library").mkdir(parents=True)
    code = (ROOT / "tests/fuzz/seeds/loose_code/hsaco").read_bytes()
    (tmp_path / "p/library/Kernels.so-000-gfx90a.hsaco").write_bytes(code)
    assert "gfx90a.hsaco: no cover: no code for gfx942" in pkgbuild("audit", "p", "--gpu", "MI300X", status=1).stdout
    (tmp_path / "p/library/Gemm_gfx942.co").write_bytes(code[:48] + struct.pack("<B", 0x4C) + code[49:])
    pkgbuild("audit", "p", "--gpu", "MI300X")


def test_a_container_that_nvprune_emptied_is_a_loss_of_cover(pkgbuild, built, tmp_path):
    run("ar", "rc", tmp_path / "libk.a", built / "wide.o", built / "narrow.o")
    run(toolkit() / "bin/nvprune", "-arch=sm_90", "libk.a", "-o", "libpruned.a", cwd=tmp_path)
    answer = pkgbuild("audit", "libpruned.a", "--gpu", "H100", status=1).stdout
    assert "partial cover, 1 of 2 containers: in the others, 1 container emptied" in answer


def test_the_empty_container_of_a_link_for_ptx_alone_is_no_loss(pkgbuild, built, tmp_path):
    library = link(tmp_path / "libk.so", "-gencode=arch=compute_80,code=compute_80", built / "wide.o")
    assert b"\x50\xed\x55\xba\1\0\x10\0" + bytes(8) in library.read_bytes()
    assert pkgbuild.json("audit", library, "--gpu", "H100")["findings"] == []


def test_relocatable_and_lto_code_is_judged_by_its_device_link(pkgbuild, tmp_path):
    part = compile_kernel(tmp_path, "k", "lto_80", flags=["-rdc=true"])
    assert pkgbuild.json("audit", part, "--gpu", "H100")["prediction"]["runs"], "the link is still to come"
    nvcc(tmp_path, "-dlto", "-gencode=arch=compute_80,code=sm_80", "-dlink", part, "-o", "link.o")
    run("ar", "rc", "libk.a", part, "link.o", cwd=tmp_path)
    assert pkgbuild.json("audit", "libk.a", "--gpu", "A100")["prediction"]["containers"] == 1
    pkgbuild("audit", "libk.a", "--gpu", "H100", status=1)

    compile_host_library(tmp_path / "p/libgood.so", "", part, tmp_path / "link.o")
    compile_host_library(tmp_path / "p/libbad.so", "", part)
    errors = [each for each in pkgbuild.json("audit", "p", status=1)["findings"] if each["severity"] == "error"]
    assert [(each["file"], "the device link" in each["wanted"]) for each in errors] == [("libbad.so", True)]


def test_a_device_link_for_another_architecture_loses_the_kernels(pkgbuild, tmp_path):
    library = link(tmp_path / "libk.so", "-arch=sm_90", compile_kernel(tmp_path, "k", "sm_80", flags=["-rdc=true"]))
    assert "left out by a device link" in pkgbuild("audit", library, "--gpu", "A100", status=1).stdout


def test_a_release_is_compared_with_an_earlier_one(pkgbuild, built, tmp_path):
    def release(version, library, glibc):
        tag = f"py3-none-manylinux_2_{glibc}_x86_64"
        return write_wheel(tmp_path, f"k-{version}", tag, {"libk.so": (built / library).read_bytes()})

    def changes(new, old, status):
        found = pkgbuild.json("audit", new, "--against", old, "--waive=needed-library", status=status)["changes"]
        return {change["subject"]: (change["loss"], change["names"]) for change in found}

    wide, narrow, later = release(1, "libwide.so", 28), release(2, "libnarrow.so", 28), release(3, "libwide.so", 34)
    assert changes(wide, wide, 0) == {}
    lost = changes(narrow, wide, 1)
    assert lost["gpu"] == (True, ["sm_90"]) and lost["kernels"] == (True, ["ops::wide(float*)"])
    assert changes(later, wide, 1) == {"glibc": (True, [])}
    assert changes(release(4, "libmixed.so", 28), narrow, 0) == {"gpu": (False, ["sm_90"]), "size": (False, [])}
    assert (
        "lost: only some kernels still load on sm_90 (H100)"
        in pkgbuild("audit", built / "libmixed.so", "--against", built / "libwide.so", status=1).stdout
    )


def test_a_report_of_the_first_release_can_be_compared_with(pkgbuild, built):
    stored = ROOT / "tests/audit/report-format-1.json"
    assert "glibc_floor" not in json.loads(stored.read_text())
    answer = pkgbuild("audit", built / "libwide.so", "--against", stored, status=1).stdout
    assert "lost: the oldest driver rose from 525.60.13 (CUDA 12.0) to 580" in answer
    assert (
        "not a report"
        in pkgbuild("audit", built / "libwide.so", "--against", ROOT / "share/plan.schema.json", status=2).stderr
    )


def test_auto_asks_the_driver_for_each_kind_of_gpu(pkgbuild, built, tmp_path):
    def with_driver(status):
        driver = compile_library(tmp_path / f"driver{status}/libcuda.so.1", DRIVER, f"-DSTATUS={status}")
        return {"LD_LIBRARY_PATH": str(driver.parent)}

    report = pkgbuild.json("audit", built / "libnarrow.so", "--gpu", "auto", env=with_driver(0), status=1)
    answers = [(each["architecture"], each["runs"]) for each in [report["prediction"], *report["further_predictions"]]]
    assert answers == [("sm_90", False), ("sm_80", True)]
    no_device = with_driver(100)
    assert "found no GPU" in pkgbuild("audit", built / "libwide.so", "--gpu", "auto", env=no_device, status=2).stderr
