#compdef cukload
# Completion of cukload in zsh. The command itself says what may come next.

_cukload() {
  local program=${${(Q)words[1]}/#\~\//$HOME/}
  local -a answer choices
  answer=("${(@f)$($program --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  case $answer[1] in
    files)
      compset -P '*='
      _files
      ;;
    folders)
      compset -P '*='
      _files -/
      ;;
    *)
      choices=("${(@)${(@)answer[2,-1]%$'\t'}/$'\t'/:}")
      _describe 'word' choices
      ;;
  esac
}

# This file is either loaded from fpath as the function's body, or sourced.
if [[ $funcstack[1] == _cukload ]]; then
  _cukload "$@"
else
  compdef _cukload cukload
fi
