# Builds the parsers with libFuzzer, ASan and UBSan, and runs each target.

build_fuzzer() {
  build=$root/build-fuzz
  cmake_options=(-DCUKLOAD_SANITIZE='address,undefined,fuzzer-no-link' -DCMAKE_BUILD_TYPE=None
    -DCMAKE_CXX_FLAGS='-O1 -fno-omit-frame-pointer')
  exclusively provide_clang
  CXX=$(sanitizing_clang)
  export CXX
  exclusively provide_nvcc
  exclusively build_targets cukload_fuzzer
}

# Prints one line, and fails if the target found something.
fuzz_target() {
  local target=$1 seconds=$2 status=0 TIMEFORMAT='%0R s, %0U s of CPU' times
  local corpus=$build/corpus/$target log=$build/logs/$target.log
  mkdir -p "$corpus" "$build"/{logs,findings}
  times=$({ time "$build/fuzzer" "--target=$target" "$corpus" "-max_total_time=$seconds" -timeout=60 \
    -rss_limit_mb=4096 -print_final_stats=1 "-artifact_prefix=$build/findings/$target-" &>"$log"; } 2>&1) ||
    status=$?
  printf '%-10s %s, %s inputs, %s edges\n' "$target" "$times" \
    "$(sed -n 's/^stat::number_of_executed_units: *//p' "$log")" \
    "$(sed -n 's/^#[0-9].* cov: \([0-9]*\) .*/\1/p' "$log" | tail -1)"
  ((status == 0)) || echo "  It found a fault: see $log"
  return "$status"
}

fuzz() {
  local seconds=600 targets=() known=() target status=0
  while (($# > 0)); do
    case $1 in
      --seconds) seconds=${2-} && shift ;;
      --seconds=*) seconds=${1#*=} ;;
      *) targets+=("$1") ;;
    esac
    shift || true
  done
  [[ $seconds =~ ^[1-9][0-9]*$ ]] || { say "--seconds takes a positive whole number, not '$seconds'" && exit 2; }
  build_fuzzer
  mapfile -t known < <("$build/fuzzer")
  ((${#targets[@]} > 0)) || targets=("${known[@]}")
  for target in "${targets[@]}"; do
    [[ " ${known[*]} " == *" $target "* ]] || { say "no target '$target'; there are: ${known[*]}" && exit 2; }
  done
  for target in "${targets[@]}"; do
    fuzz_target "$target" "$seconds" || status=1
  done
  return "$status"
}
