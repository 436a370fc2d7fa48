#compdef pkgbuild
_pkgbuild() {
  local -a lines offered
  local result=1
  lines=("${(@f)$(${~words[1]} complete-word -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  offered=(${lines[2,-1]/$'\t'/:})
  _describe pkgbuild offered && result=0
  if [[ $lines[1] == files ]]; then
    compset -P 1 '--*='
    _files && result=0
  fi
  return result
}

# The file is either found on fpath, and run as the function, or sourced.
if [[ $funcstack[1] == _pkgbuild ]]; then _pkgbuild "$@"; else compdef _pkgbuild pkgbuild; fi
