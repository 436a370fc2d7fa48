# shellcheck shell=bash
_pkgbuild() {
  local word words=() lines
  # bash makes three words of --cuda=12.6, and completes only the last.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [ "$word" = = ] || words+=("$word")
  done
  mapfile -t lines < <("${1/#\~\//$HOME/}" complete-word -- "${words[@]}" "$2" 2>/dev/null)
  COMPREPLY=("${lines[@]:1}")
  COMPREPLY=("${COMPREPLY[@]%%$'\t'*}")
  [ "${lines[0]-}" != files ] || compopt -o default
}
complete -F _pkgbuild pkgbuild
