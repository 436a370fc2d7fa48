function __pkgbuild_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    set -e words[1]
    set -l lines ($program complete-word -- $words "$current" 2>/dev/null)
    test "$lines[1]" = files; and __fish_complete_path (string replace -r '^--[^=]*=' '' -- "$current")
    set -e lines[1]
    string join \n -- $lines
end
complete --command pkgbuild --no-files --arguments '(__pkgbuild_complete)'
