# Completion of cukload in fish. The command itself says what may come next.

function __cukload_answer
    set -l words (commandline -opc)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    set -e words[1]
    set -l current (commandline -ct)
    $program --complete $words "$current" 2>/dev/null
end

function __cukload_wants
    set -l answer (__cukload_answer)
    test "$answer[1]" = $argv[1]
end

complete -c cukload -f
complete -c cukload -n '__cukload_wants words' -a '(__cukload_answer | tail -n +2)'
complete -c cukload -n '__cukload_wants folders' -a '(__fish_complete_directories)'
complete -c cukload -n '__cukload_wants files' -F
