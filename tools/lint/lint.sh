# Runs every linter, so that one pass shows all there is to mend.

# Each major version of clang formats a little differently and has other checks.
clang_major=22
clang_wheel_version=22.1.8
ruff_version=0.17.8
mypy_version=2.5.0

# Prints where clang-format or clang-tidy is, if the right version is installed.
clang_tool() {
  local program
  for program in "$1-$clang_major" "$1" "$venv/bin/$1"; do
    if [[ $("$program" --version 2>/dev/null) == *"version $clang_major."* ]]; then
      echo "$program"
      return
    fi
  done
  return 1
}

apt_offers() {
  can_use_apt && apt_update && [[ $(LC_ALL=C apt-cache policy "$1") == *'Candidate: '[0-9]* ]]
}

install_linters() {
  local tool missing=()
  have shellcheck || missing+=(shellcheck)
  for tool in clang-format clang-tidy; do
    if clang_tool $tool >/dev/null; then
      continue
    elif apt_offers "$tool-$clang_major"; then
      missing+=("$tool-$clang_major")
    else
      pip_install_program $tool $clang_wheel_version
    fi
  done
  apt_install "${missing[@]}"
  pip_install_program ruff $ruff_version
  pip_install_program mypy $mypy_version
}

prepare_lint() {
  install_linters
  provide_python
  # This brings compile_commands.json up to date with the files that were added.
  cmake "$build" >/dev/null
  cmake --build "$build" --target cukload_generated >/dev/null
}

# Runs one linter on its files, and notes in `failed` if it objects.
run_linter() {
  local name=$1
  local -n linter_files=$2
  ((${#linter_files[@]} > 0)) || return 0
  echo "$name: ${#linter_files[@]} to check"
  "${@:3}" "${linter_files[@]}" || failed+=("$name")
}

# Takes files and folders; by default, the whole project.
lint() {
  local paths=() path cpp=() formatted=() shell=() python=() typed=() failed=()
  for path in "$@"; do
    [[ -e $path ]] || { say "can't lint $path: there is no such file" && exit 2; }
    paths+=("$(realpath --relative-to="$root" -- "$path")")
  done
  (($# > 0)) || paths=(.ci kernels src tests tools)
  exclusively prepare_lint
  cd "$root" || exit

  while IFS= read -r -d '' path; do
    path=${path#./}
    case $path in
      tests/cases/* | build*/* | .deps/*) ;; # The tests' inputs are odd on purpose.
      *.cpp | *.hpp) formatted+=("$path") cpp+=("$path") ;;
      *.cu | *.cuh) formatted+=("$path") ;;
      tools/setup/*.sh | tools/lint/*.sh | tools/fuzz/*.sh) shell+=(tools/dev) ;; # These make sense only as its parts.
      *.sh | tools/dev | .ci/run) shell+=("$path") ;;
      tests/python/*.py) python+=("$path") ;;
      *.py | *.pyi) python+=("$path") typed+=("$path") ;;
    esac
  done < <(find "${paths[@]}" -type f -print0 | sort -zu)
  mapfile -t shell < <(printf '%s\n' "${shell[@]}" | awk 'NF && !seen[$0]++')

  run_linter clang-format formatted "$(clang_tool clang-format)" --dry-run --Werror
  run_linter shellcheck shell shellcheck --check-sourced
  run_linter 'ruff format' python "$venv/bin/ruff" format --quiet --diff
  run_linter 'ruff check' python "$venv/bin/ruff" check --quiet
  run_linter mypy typed "$venv/bin/mypy" --no-error-summary
  run_linter clang-tidy cpp "$venv/bin/python" tools/lint/tidy.py \
    --clang-tidy "$(clang_tool clang-tidy)" --build "$build" --jobs "$jobs"

  if ((${#failed[@]} > 0)); then
    printf 'lint failed: %s\n' "${failed[@]}"
    return 1
  fi
  echo 'lint passed'
}
