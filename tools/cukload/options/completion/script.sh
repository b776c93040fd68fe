# shellcheck shell=bash
# Completion of cukload in bash. The command itself says what may come next.

_cukload() {
  local program=${1/#\~\//$HOME/} tail=$2 line=${COMP_LINE:0:COMP_POINT} words answer entry
  # COMP_WORDS is split at each = and :, which cukload's words are full of.
  # shellcheck disable=SC2162 # An escaped space belongs to its word.
  read -a words <<<"$line"
  [[ -n $tail || $line != *[[:space:]] ]] || words+=('')
  mapfile -t answer < <("$program" --complete "${words[@]:1}" 2>/dev/null)

  COMPREPLY=()
  case ${answer[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    words)
      # Only what follows the last = is replaced.
      local lead=${words[-1]%"$tail"}
      for entry in "${answer[@]:1}"; do
        entry=${entry%%$'\t'*}
        COMPREPLY+=("${entry#"$lead"}")
      done
      ;;
  esac
}

complete -F _cukload cukload
