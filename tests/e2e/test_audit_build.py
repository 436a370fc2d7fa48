"""Builds whose label would lie are refused. Every fault here is really compiled."""

import json

import pytest
from cuda_tools import compile_host_library, compile_kernel, kernel_source, link
from harness import members, write_files

LINK = "nvcc -shared -Xcompiler -fPIC -o $PREFIX/lib/libk.so"


@pytest.fixture
def source(tmp_path):
    return write_files(tmp_path / "recipe/src", {f"{name}.cu": kernel_source(name) for name in ["first", "second"]})


@pytest.fixture
def build(pkgbuild, source):
    """Builds a recipe that names no compiler, and so relies on the toolkit being supplied."""

    def run_script(script, *options, status=1, more=""):
        recipe = "package: {name: k, version: '1'}\nsource: {path: src}\n" + more
        write_files(source.parent, {"meta.yaml": recipe, "build.sh": "mkdir -p $PREFIX/lib\n" + script})
        done = pkgbuild("build", "--cuda", "12.6", "--no-test", *options, source.parent, status=status)
        assert bool(list(pkgbuild.folder.glob("dist/*/k-1-*.tar.bz2"))) == (status == 0)
        return done.stderr

    return run_script


def test_a_correct_build_gets_no_warning_and_stores_its_report(pkgbuild, build):
    script = "$CUDA_HOME/bin/nvcc -shared -Xcompiler -fPIC -cudart shared $NVCC_GENCODE first.cu -o $PREFIX/lib/libk.so"
    output = build(script, "--arch", "8.0+PTX", status=0)
    assert "warning" not in output.lower()
    package = next(pkgbuild.folder.glob("dist/*/k-1-*.tar.bz2"))
    stored = json.loads(members(package)["info/pkgbuild/audit.json"])
    assert [each["name"] for each in stored["architectures"]] == ["sm_80", "compute_80"]
    assert stored["provided_libraries"]["libcudart.so.12"] == "cuda-cudart"
    assert pkgbuild.json("audit", package) == stored


def test_a_script_that_skips_the_kernels_is_refused(build):
    script = "if command -v no-such-gpu; then nvcc first.cu; fi; touch $PREFIX/lib/marker"
    assert "first.cu: wanted CUDA 12.6 code for sm_80" in build(script, "--arch", "8.0")
    build(script, "--arch", "8.0", "--waive", "device-code", status=0)


def test_an_architecture_missing_from_one_source_file_is_refused_unless_waived(build):
    script = f"nvcc -c -Xcompiler -fPIC -arch=sm_80 second.cu; {LINK} $NVCC_GENCODE first.cu second.o"
    output = build(script, "--arch", "8.0;9.0")
    assert "lib/libk.so: wanted sm_80, sm_90; found sm_80, compute_80 without sm_90 in 1 of 2 containers" in output
    assert "second" in output and "take its architectures from CUDAARCHS" in output
    build(script, "--arch", "8.0;9.0", status=0, more="extra: {pkgbuild: {waive: ['architectures:lib/libk.so']}}")


def test_missing_ptx_is_refused_if_asked_for_and_a_warning_by_default(build):
    script = f"{LINK} -gencode arch=compute_90,code=sm_90 first.cu"
    assert "without compute_90" in build(script, "--arch", "9.0+PTX")
    assert "without sm_70" in build(script, status=0)


def test_an_architecture_that_the_toolkit_lacks_is_refused_before_the_solve(build):
    assert "CUDA 12.6 cannot build sm_120" in build("true", "--arch", "12.0", "-c", "./no-such-channel", status=2)


def test_code_from_another_toolkit_is_refused(build, source):
    compile_kernel(source, "first", "sm_80")
    output = build("$CXX -shared first.o -o $PREFIX/lib/libk.so", "--arch", "8.0")
    assert "wanted code from CUDA 12.6; found cubins from CUDA 13.2" in output


def test_a_vendor_library_need_not_match_whether_copied_or_linked(build, source):
    run_ar = "$AR rc $PREFIX/lib/libmore.a first.o"
    link(source / "libvendor.so", "-cudart", "static", compile_kernel(source, "vendor", "sm_75"))
    script = f"cp libvendor.so $PREFIX/lib; nvcc -c $NVCC_GENCODE first.cu; {run_ar}"
    assert "wanted" not in build(script, "--arch", "9.0", "--waive", "glibc", status=0)


def test_the_runtime_of_another_major_is_refused_even_in_a_copied_library(build, source):
    link(source / "libvendor.so", compile_kernel(source, "vendor", "sm_80"))
    output = build("cp libvendor.so $PREFIX/lib")
    assert "wanted libcudart 12 for CUDA 12.6; found a need for libcudart.so.13" in output


def test_the_driver_stub_is_refused(build):
    output = build("cp $CUDA_HOME/targets/*/lib/stubs/libcuda.so $PREFIX/lib/libcuda.so.1")
    assert "lib/libcuda.so.1: wanted NVIDIA's driver left to the user's system" in output


def test_a_need_for_the_driver_is_accepted_and_its_tests_get_the_stub(pkgbuild, build):
    script = """
        mkdir -p $PREFIX/bin
        echo 'int cuInit(int); int main() { return cuInit(0) < 0; }' | $CC -x c - $LDFLAGS -lcuda -o $PREFIX/bin/k
    """
    build(script, "--waive", "device-code", status=0, more="test: {commands: [k]}")
    package = next(pkgbuild.folder.glob("dist/*/k-1-*.tar.bz2"))
    assert pkgbuild.json("audit", package)["system_libraries"] == ["libcuda.so.1"]
    assert "the toolkit's stub as libcuda.so.1" in pkgbuild("test", package).stderr


def test_a_library_that_nothing_provides_is_refused(build):
    script = """
        echo 'int gone() { return 1; }' | $CC -shared -x c - -o libgone.so
        echo 'int gone(); int f() { return gone(); }' | $CC -shared -fPIC -x c - -L. -lgone -o $PREFIX/lib/libk.so
    """
    assert "lib/libk.so: wanted libgone.so from the package or a dependency" in build(script)


def test_a_library_that_only_the_host_has_is_named_with_its_package(build):
    script = "echo 'int f;' | $CC -shared -x c - -L$PREFIX/lib -Wl,--no-as-needed -l:libffi.so.8 -o $PREFIX/lib/libk.so"
    more = "build: {ignore_run_exports: [libffi]}\nrequirements: {host: [libffi]}"
    assert "not among the run requirements; add libffi to them" in build(script, more=more)


def test_a_library_of_the_sysroot_is_left_to_the_system(pkgbuild, build):
    build(
        "echo 'int f;' | $CC -shared -x c - -Wl,--no-as-needed -l:libnss_files.so.2 -o $PREFIX/lib/libk.so",
        "--waive=device-code",
        status=0,
    )
    (package,) = pkgbuild.folder.glob("dist/*/k-1-*.tar.bz2")
    assert "libnss_files.so.2" in pkgbuild.json("audit", package)["system_libraries"]


def test_a_newer_glibc_than_declared_is_refused(build, source):
    compile_host_library(source / "libk.so", "#include <sys/random.h>\nlong f(char* b) { return getrandom(b, 1, 0); }")
    assert "wanted at most glibc 2.17, as declared; found symbols of glibc 2.25" in build("cp libk.so $PREFIX/lib")


def test_the_other_string_abi_than_the_frameworks_is_refused(build, source):
    declaration = "#include <string>\nnamespace fw { int greet(const std::string&); }\n"
    definition = declaration + "int fw::greet(const std::string&) { return 1; }"
    write_files(source, {"fw.cpp": definition, "ext.cpp": declaration + 'int f() { return fw::greet("x"); }'})
    script = """
        $CXX -shared -fPIC -D_GLIBCXX_USE_CXX11_ABI=0 fw.cpp -o $PREFIX/lib/libfw.so
        $CXX -shared -fPIC ext.cpp -L$PREFIX/lib -lfw -o $PREFIX/lib/libext.so
    """
    output = build(script)
    assert "lib/libext.so: wanted -D_GLIBCXX_USE_CXX11_ABI=0, as in libfw.so" in output
    assert "fw::greet" in output


def test_what_an_earlier_make_left_in_the_sources_is_held_to_the_architectures(build, source):
    (source / "old.ptx").write_text(".version 8.0\n.target sm_100\n.address_size 64\n.visible .entry k() { ret; }\n")
    output = build("cp old.ptx $PREFIX/lib", "--arch", "9.0")
    assert "lib/old.ptx: wanted sm_90; found compute_100 without sm_90" in output
    assert "ready-made in the source folder while no source was compiled" in output


def test_an_empty_ptx_file_does_not_pass_for_the_kernels(build):
    assert "no device code in any output" in build("touch $PREFIX/lib/example.ptx", "--arch", "8.0")


def test_a_build_follows_the_loader_into_its_dependencies(build):
    script = """
        mkdir -p $PREFIX/bin
        echo 'int gone(); int ffi_call(); int f() { return gone() + ffi_call(); }' >k.c
        $CC -shared -fPIC k.c -L$PREFIX/lib -l:libffi.so.8 -o $PREFIX/lib/libk.so
    """
    output = build(script, "--waive=device-code", status=0, more="requirements: {host: [libffi]}")
    assert "lib/libk.so: wanted every symbol from the libraries that it loads; found no definition of gone [" in output


def test_paths_of_the_build_in_packed_files_are_warned_of(build):
    script = """
        echo "set(NVCC $BUILD_PREFIX/bin/nvcc)" >$PREFIX/lib/k.cmake
        library() { echo "const char* path = \\"$2\\";" | $CC -g -shared -fPIC -x c - -o $PREFIX/lib/lib$1.so; }
        library data $SRC_DIR/tables.bin; library home $PREFIX/share; library asserts $SRC_DIR/k.c
        ln -s nothing $PREFIX/lib/nowhere
    """
    output = build(script, "--waive=device-code", status=0, more="requirements: {build: [], host: []}")
    warnings = [line for line in output.splitlines() if "wanted" in line]
    assert len(warnings) == 4, warnings
    for file, found in {
        "k.cmake": "found $BUILD_PREFIX/bin/nvcc [build-path]",
        "libdata.so": "found $SRC_DIR/tables.bin [build-path]",
        "libhome.so": "[embedded-prefix]",
        "nowhere": "a dangling link to nothing",
    }.items():
        assert any(f"lib/{file}: " in line and found in line for line in warnings), warnings
