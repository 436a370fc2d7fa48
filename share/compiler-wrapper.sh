#!/bin/bash
# Takes the place of a compiler, so that every build system gets ccache and objects that repeat to the byte.
kind=@KIND@ real=@REAL@

# A compiler finds its other parts from the name it is called by. Only the system's are not in the wrapper's folder.
name=$0
[ "$kind" != system ] || name=$real

# ccache sets CCACHE_DISABLE for what it runs, such as the host compiler below nvcc.
ccache=${PKGBUILD_CCACHE:-}
[ -z "${CCACHE_DISABLE:-}" ] || ccache=''

# ccache knows nothing of these variables, nor of the programs that the compiler runs in turn.
identity="${PKGBUILD_COMPILERS:-}|${NVCC_PREPEND_FLAGS:-}|${NVCC_APPEND_FLAGS:-}|${NVCC_CCBIN:-}"
identity+="|${HIPCC_COMPILE_FLAGS_APPEND:-}|${HCC_AMDGPU_TARGET:-}|${HIP_PLATFORM:-}"
[ "$kind" != system ] || identity+="|$(stat -Lc '%s %Y' "$real")"

# CMake learns a compiler's name, version and toolkit by compiling and linking a program of its own, which ccache cannot
# cache. That answer follows from the compiler and its flags alone, so a successful one is kept. CMake's next step still
# links a program for real.
identify_for_cmake() {
  local key kept making variable
  key=$({
    printf '%s\0' "$identity" "$real" "$PWD" "$@"
    for variable in PATH CPATH LIBRARY_PATH COMPILER_PATH ${!GCC_*} ${!LD_*} ${!CUDA*}; do
      printf '%s=%s\0' "$variable" "${!variable:-}"
    done
    cat -- "$probe"
  } | "$ccache" --hash-file -) || return
  kept=$PKGBUILD_CCACHE_DIR/probes/$key
  if [ -f "$kept/sum" ] && [ "$(cat "$kept/output" "$kept/a.out" | "$ccache" --hash-file -)" = "$(<"$kept/sum")" ] &&
    cp "$kept/a.out" .; then
    exec cat "$kept/output"
  fi
  rm -rf "$kept"
  mkdir -p "${kept%/*}" && making=$(mktemp -d "$kept.XXXXXX") || return
  (CCACHE_DISABLE=1 exec -a "$name" "$real" "$@") >"$making/output" 2>&1
  local status=$?
  cat "$making/output"
  {
    [ $status = 0 ] && cp a.out "$making" && cat "$making/output" a.out | "$ccache" --hash-file - >"$making/sum" &&
      mv -T "$making" "$kept"
  } 2>/dev/null || rm -rf "$making"
  exit $status
}

compiles='' object='' source='' keeps_temporaries='' writes_dependencies='' dependency_file='' probe='' previous=''
arguments=() sources=0 macros=''
for argument in "$@"; do
  case $previous in
    -Xcompiler | --compiler-options | -Xptxas | -Xcudafe)
      arguments+=("$argument")
      previous=''
      continue
      ;;
    -o | --output-file) object=$argument ;;
    -MF | --dependency-output) dependency_file=$argument ;;
  esac
  case $argument in
    -c | -dc | --compile | --device-c) compiles=yes ;;
    -keep | --keep | -save-temps | --save-temps | -objtemp | --objdir-as-tempdir) keeps_temporaries=yes ;;
    -MD | -MMD | --generate-dependencies-with-compile | --generate-nonsystem-dependencies-with-compile)
      writes_dependencies=yes
      ;;
    -D*) macros+=" $argument" ;;
    -*) ;;
    CMake*CompilerId.c*) probe=$argument ;;&
    *.cu | *.hip) source=$argument sources=$((sources + 1)) ;;
    *.c | *.cc | *.cpp | *.cxx) sources=$((sources + 1)) ;;
  esac
  # Depend mode must hear of every header, and misses if an include path differs, as Python's do between versions.
  # Through these links a kernel hits for any Python unless it includes a header that really differs.
  [ "$kind" != nvcc ] || case $previous$argument in
    -isystem* | *-I/* | *-isystem=*)
      if [ -n "${PKGBUILD_PYTHON_LINKS:-}" ]; then
        argument=${argument/"$PKGBUILD_PYTHON_INCLUDE"/"$PKGBUILD_PYTHON_LINKS/include"}
        argument=${argument/"$PKGBUILD_PYTHON_SITE"/"$PKGBUILD_PYTHON_LINKS/site-packages"}
      fi
      ;;
  esac
  [ "$kind" != nvcc ] || case $argument in
    -MMD | --generate-dependencies-with-compile | --generate-nonsystem-dependencies-with-compile) argument=-MD ;;
    --dependency-output) argument=-MF ;;
  esac
  arguments+=("$argument")
  previous=$argument
done
if [ -z "$compiles" ]; then
  [ -z "$probe" ] || [ -z "$ccache" ] || [ -n "$object" ] || identify_for_cmake "$@"
  exec -a "$name" "$real" "$@"
fi

# Without this, nvcc writes its process number into the object.
if [ "$kind" = nvcc ] && [ -z "$keeps_temporaries" ] && [ "$object" != /dev/null ]; then
  arguments+=(--objdir-as-tempdir)
fi
# It also does in a source file without an external symbol. The seed must differ between the objects of a library.
if [ "$kind" = nvcc ] && [ -n "${PKGBUILD_NVCC_TAKES_SEED:-}" ] && [[ $* != *frandom-seed* ]]; then
  seed=$(echo "$PWD $source $macros" | cksum)
  arguments+=("--frandom-seed=${seed%% *}")
fi

[ -n "$ccache" ] || exec -a "$name" "$real" "${arguments[@]}"

export CCACHE_COMPILERCHECK="string:$identity" CCACHE_COMPILERTYPE=${kind/system/auto}
export CCACHE_SLOPPINESS=include_file_ctime CCACHE_REMOTE_STORAGE=${PKGBUILD_CCACHE_REMOTE:-}
export CCACHE_DIR=$PKGBUILD_CCACHE_DIR CCACHE_STATSLOG=$PKGBUILD_CCACHE_LOG CCACHE_TEMPDIR=${TMPDIR:-/tmp}
export CCACHE_NOINODECACHE=1

if [ "$kind" = nvcc ]; then
  # nvcc -E shows the code of one architecture only, so only depend mode notices every edit.
  export CCACHE_DEPEND=1
  if [ "$sources" != 1 ] || { [ -n "$writes_dependencies" ] && [ -z "$dependency_file" ]; }; then
    exec -a "$name" "$real" "${arguments[@]}"
  fi
  [ -n "$writes_dependencies" ] || arguments+=(-MD -MF "${TMPDIR:-/tmp}/pkgbuild-$$.d")
fi

# Builds that share a kernel compile it one after the other, so that the second is a hit.
if [ -f "$source" ] && command -v flock >/dev/null; then
  sum=$({ echo "$identity ${CUDAARCHS:-}${GPU_TARGETS:-} $source" && cat -- "$source"; } | cksum)
  mkdir -p "$CCACHE_DIR/compiling"
  exec 9>>"$CCACHE_DIR/compiling/$((${sum%% *} % 4096))" && flock 9
fi
exec "$ccache" "$real" "${arguments[@]}"
