# Runs the tests, and accounts for those that were skipped.

# Reads CTest's JUnit file $1, and prints why each test was skipped. Fails if one lacked something other than a GPU.
report_skips() {
  awk '
    function end_test() {
      if (name ~ /^(gpu\/|example_)/ || (reasons != "" && reasons == gpu_reasons)) {
        ++need_gpu
        if (reasons ~ /skipped: this needs a GPU:/ || name ~ /^example_/) return
      } else {
        ++others
      }
      printf "%s was skipped:\n%s", name, reasons == "" ? output : reasons
    }
    /<testcase / { split($0, parts, "\""); name = parts[2]; skipped = 0; reasons = gpu_reasons = output = ""; next }
    /<skipped / { skipped = 1; next }
    /<\/testcase>/ { if (skipped) end_test(); next }
    {
      gsub(/^\t*<system-out>|<\/system-out>$/, "")
      if ($0 != "") output = output "  " $0 "\n"
      if ($0 ~ /^skipped: /) reasons = reasons "  " $0 "\n"
      if ($0 ~ /^skipped: this needs a GPU/) gpu_reasons = gpu_reasons "  " $0 "\n"
    }
    END {
      if (need_gpu + others > 0) printf "Skipped: %d tests that need a GPU, and %d others\n", need_gpu, others
      exit others > 0
    }' "$1"
}

run_tests() {
  local results status=0
  exclusively provide_test_programs
  exclusively provide_nvcc
  [[ $build == *-sanitize ]] || exclusively provide_python
  exclusively build_targets
  exclusively provide_cuobjdump
  results=$(mktemp)
  (run_with_toolkit ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$jobs" \
    --output-junit "$results" --test-output-size-passed 100000 "$@") || status=$?
  if ! report_skips "$results" && [[ -n ${CUKLOAD_FORBID_SKIPS-} ]]; then
    say "CUKLOAD_FORBID_SKIPS is set, so only a test that needs a GPU may be skipped"
    status=1
  fi
  rm -f "$results"
  return "$status"
}
