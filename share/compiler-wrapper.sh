#!/bin/bash
# Takes the place of a compiler, so that every build system gets ccache and objects that repeat to the byte.
kind=@KIND@ real=@REAL@

compiles='' object='' source='' keeps_temporaries='' writes_dependencies='' dependency_file='' previous=''
arguments=() sources=0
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
    -*) ;;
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
[ -n "$compiles" ] || exec -a "$0" "$real" "$@"

# Without this, nvcc writes its process number into the object.
if [ "$kind" = nvcc ] && [ -z "$keeps_temporaries" ] && [ "$object" != /dev/null ]; then
  arguments+=(--objdir-as-tempdir)
fi

# ccache sets CCACHE_DISABLE for what it runs, such as the host compiler below nvcc.
if [ -z "${PKGBUILD_CCACHE:-}" ] || [ -n "${CCACHE_DISABLE:-}" ]; then exec -a "$0" "$real" "${arguments[@]}"; fi

# ccache knows nothing of these variables, nor of the programs that the compiler runs in turn.
identity="$PKGBUILD_COMPILERS|${NVCC_PREPEND_FLAGS:-}|${NVCC_APPEND_FLAGS:-}|${NVCC_CCBIN:-}"
identity+="|${HIPCC_COMPILE_FLAGS_APPEND:-}|${HCC_AMDGPU_TARGET:-}|${HIP_PLATFORM:-}"
export CCACHE_COMPILERCHECK="string:$identity" CCACHE_COMPILERTYPE=$kind CCACHE_SLOPPINESS=include_file_ctime
export CCACHE_DIR=$PKGBUILD_CCACHE_DIR CCACHE_STATSLOG=$PKGBUILD_CCACHE_LOG CCACHE_TEMPDIR=${TMPDIR:-/tmp}
export CCACHE_NOINODECACHE=1

if [ "$kind" = nvcc ]; then
  # nvcc -E shows the code of one architecture only, so only depend mode notices every edit.
  export CCACHE_DEPEND=1
  if [ "$sources" != 1 ] || { [ -n "$writes_dependencies" ] && [ -z "$dependency_file" ]; }; then
    exec -a "$0" "$real" "${arguments[@]}"
  fi
  [ -n "$writes_dependencies" ] || arguments+=(-MD -MF "${TMPDIR:-/tmp}/pkgbuild-$$.d")
fi

# Builds that share a kernel compile it one after the other, so that the second is a hit.
if [ -f "$source" ] && command -v flock >/dev/null; then
  sum=$({ echo "$identity ${CUDAARCHS:-}${GPU_TARGETS:-} $source" && cat -- "$source"; } | cksum)
  mkdir -p "$CCACHE_DIR/compiling"
  exec 9>>"$CCACHE_DIR/compiling/$((${sum%% *} % 4096))" && flock 9
fi
exec "$PKGBUILD_CCACHE" "$real" "${arguments[@]}"
