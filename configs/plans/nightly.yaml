# yaml-language-server: $schema=../../share/plan.schema.json
#
# Every night: the newest release and the newest commit of the example recipes, for two CUDA versions, ROCm and the CPU.
#
#   pkgbuild image build --cuda 11.8                          # once, for each of the two images below
#   pkgbuild image build --rocm 5.2
#   pkgbuild nightly configs/plans/nightly.yaml --dry-run     # what would happen
#   pkgbuild schedule configs/plans/nightly.yaml --install    # make it happen, from your crontab
#
# docs/nightly.md explains every key.

name: saxpy
schedule: "10 6 * * *"  # 06:10 UTC, wherever the machine is

recipes:  # relative to this file
  - path: ../../recipes/saxpy
    checks:  # run against the installed package; the files they leave are kept with the run
      - name: about
        run: saxpy --about > about.txt
  - ../../recipes/saxpy-hip

# The sources are commits of the work tree that the recipes are in. To follow a server instead:
# source:
#   git: https://git.example.org/team/saxpy.git

flavours:
  stable:  # its cells fail until there is such a tag
    revision: newest-tag
    tags: "v*"
  nightly:  # after v1.0.0, the version is like 1.0.1.dev20260301061000
    name: "{name}-nightly"
    revision: head
    tags: "v*"

matrix:
  cuda: ["11.8", "12.6", cpu]
  rocm: ["5.2"]
  python: ["3.12"]

exclude:
  - {recipe: saxpy, rocm: "5.2"}
  - {recipe: saxpy-hip, cuda: ["11.8", "12.6", cpu]}

include:
  # These two toolkits come from images; CUDA 12.6 comes from the channel.
  - {cuda: "11.8", image: "pkgbuild-cuda:11.8", arch: "7.0;8.0+PTX"}
  - {rocm: "5.2", image: "pkgbuild-rocm:5.2", arch: "gfx90a,gfx1030"}
  - {cuda: "12.6", arch: "8.0;9.0+PTX"}

pull: never
formats: [conda]
timeout: 1h  # for each cell

publish:
  to: ../../dist/channel  # or anaconda:OWNER, s3://BUCKET/PREFIX, quetz+URL
  branch: main  # other branches and pull requests only build
  if_exists: skip  # or replace, or next-build-number
  keep: 7  # nightlies of each variant; releases all stay

output_folder: ../../dist/nightly  # the last report is latest/index.html in there
on_failure: logger --tag pkgbuild "$PKGBUILD_PLAN failed, $PKGBUILD_MESSAGE"
