# yaml-language-server: $schema=../../share/plan.schema.json
#
# One benchmark on the CPU and with CUDA, against two releases of torch and a pre-release from a local index. The report
# has a table of what each cell's check wrote to results.json, and plots of the figures over the nights.
#
#   pkgbuild upload --to dist/torch-prerelease *torch-2.14.0rc1-*.conda      # your own build, or one you downloaded
#   pkgbuild nightly configs/plans/benchmark.yaml --parallel 1               # one at a time, for steady figures

recipes:
  - ../../recipes/torch-benchmark

matrix:
  cuda: ["12.9", cpu]
  torch: ["2.10", "2.13", "2.14.0rc1"]

checks:
  - name: benchmark
    run: torch-benchmark cpu > results.json

include:
  - torch: "2.14.0rc1"
    channels: [../../dist/torch-prerelease]
  - cuda: "12.9"
    checks:
      - name: benchmark
        run: torch-benchmark cuda > results.json
        gpu: true  # reported as skipped without `gpus: true`, or Slurm's `gpu_partition`

formats: [conda]
output_folder: ../../dist/benchmark
