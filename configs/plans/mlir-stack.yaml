# yaml-language-server: $schema=../../share/plan.schema.json
#
# A compiler in three stages: a pass against conda-forge's MLIR, a tool whose check target runs in its build, and a demo.
# A change builds its own stage and the later ones again, and no earlier one.
#
#   pkgbuild nightly configs/plans/mlir-stack.yaml

recipes:  # their requirements give the order
  - ../../recipes/mlir-stack/pass
  - ../../recipes/mlir-stack/opt
  - path: ../../recipes/mlir-stack/demo
    checks:
      - name: demo
        run: shifts-demo | tee pixel.mlir && grep -q arith.shli pixel.mlir

matrix:
  cpu: true

formats: [conda]
output_folder: ../../dist/mlir-stack
