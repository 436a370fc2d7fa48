#!/bin/sh
# Usage: find-library.sh NAME DESTINATION [FOLDER...]
# Copies the library NAME out of the runner's system into the folder DESTINATION, which stays empty if there is none.
set -eu
name=$1
destination=$2
shift 2

cached=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2> /dev/null | sed -n 's|.* => \(.*\)/[^/]*$|\1|p' | awk '!seen[$0]++')
# shellcheck disable=SC2086 # the loader's folders, one a word
for folder in "$@" $cached /usr/local/lib64 /usr/local/lib /usr/lib64 /usr/lib; do
  [ -f "$folder/$name" ] || continue
  file=$(readlink -f "$folder/$name")
  case $file in */stubs/*) continue ;; esac
  # The file's own name tells its release.
  cp "$file" "$destination/"
  [ -e "$destination/$name" ] || ln -s "${file##*/}" "$destination/$name"
  break
done
