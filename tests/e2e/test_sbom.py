"""The bill of materials that each package carries."""

import json

from harness import members, write_files
from made_packages import sha256
from sboms import embedded_in, sbom_of

RECIPE = """
package: {name: kernels, version: "1.0+x"}
source: {path: src}
build:
  script: |
    mkdir -p $PREFIX/lib
    nvcc $NVCC_GENCODE -shared -Xcompiler -fPIC -Xlinker -s -cudart static kernel.cu -o $PREFIX/lib/libstatic.so
    nvcc $NVCC_GENCODE -shared -Xcompiler -fPIC -cudart shared kernel.cu -o $PREFIX/lib/libshared.so
    cp $BUILD_PREFIX/lib/libcudart.so.12 $PREFIX/lib/libcudart-0123abcd.so.12
requirements:
  build: ["{{ compiler('cxx') }}", "{{ compiler('cuda') }}"]
  host: [cuda-cudart-dev]
about: {license: "Ours & <nobody> else's"}
"""


def test_a_stripped_static_runtime_and_a_copied_one_are_named_with_their_release(pkgbuild, tmp_path):
    kernel = '__global__ void step() {}\nextern "C" int go() { step<<<1, 1>>>(); return cudaGetLastError(); }\n'
    recipe = write_files(tmp_path / "recipe", {"meta.yaml": RECIPE, "src/kernel.cu": kernel})
    (package,) = pkgbuild.build(recipe, "--cuda", "12.6", "--arch", "8.0", "--runner", "sandbox")
    versions = embedded_in(package)
    assert versions.keys() == {"static:libcudart", "bundled:libcudart"}
    assert all(version.startswith("12.6.") for version in versions.values())

    sbom, files = sbom_of(package), members(package)
    components = {each["bom-ref"]: each for each in sbom["components"]}
    assert components["static:libcudart"]["evidence"]["occurrences"] == [{"location": "lib/libstatic.so"}]
    assert components["bundled:libcudart"]["hashes"][0]["content"] == sha256(files["lib/libcudart-0123abcd.so.12"])
    assert sbom["metadata"]["component"]["purl"].startswith("pkg:conda/kernels@1.0%2Bx?build=")
    locked = json.loads(files["info/pkgbuild/lock.json"])["environments"]
    used = {each["hashes"][0]["content"] for each in sbom["components"] if each["scope"] == "excluded"}
    assert used == {record["sha256"] for record in locked["build"] + locked["host"]}
    assert str(tmp_path) not in json.dumps(sbom)


def test_a_slice_has_its_own_architectures_and_checksums(pkgbuild, tmp_path):
    copying = RECIPE.replace("$BUILD_PREFIX/lib/libcudart.so.12", "$PREFIX/lib/libshared.so").replace(
        "cudart-0", "curand-0"
    )
    recipe = write_files(tmp_path / "recipe", {"meta.yaml": copying, "src/kernel.cu": "__global__ void step() {}"})
    whole, ampere, _ = pkgbuild.build(recipe, "--cuda", "12.6", "--arch", "8.0;9.0", "--slice")
    checksums = set()
    for package, architectures in (whole, "sm_80,sm_90"), (ampere, "sm_80"):
        sbom = sbom_of(package)
        assert {"name": "pkgbuild:architectures", "value": architectures} in sbom["metadata"]["component"]["properties"]
        (library,) = [each for each in sbom["components"] if each["bom-ref"] == "bundled:libcurand"]
        assert library["hashes"][0]["content"] == sha256(members(package)["lib/libcurand-0123abcd.so.12"])
        checksums |= {library["hashes"][0]["content"], sbom["serialNumber"]}
    assert len(checksums) == 4
