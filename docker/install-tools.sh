#!/bin/sh
# Installs the packages named as arguments, and those of the usual shell tools that the image lacks.
set -eu

for pair in bash:bash cp:coreutils diff:diffutils find:findutils awk:gawk grep:grep gzip:gzip sed:sed tar:tar; do
  command -v "${pair%:*}" > /dev/null || set -- "$@" "${pair#*:}"
done
[ $# -gt 0 ] || exit 0

if command -v apt-get > /dev/null; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@"
  apt-get clean
  rm -rf /var/lib/apt/lists/*
else
  manager=$(command -v dnf || command -v yum)
  "$manager" install -y "$@"
  "$manager" clean all
fi
