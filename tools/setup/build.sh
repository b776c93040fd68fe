# Configures and builds, in silence when there is nothing to do.

# Runs a step while no other tools/dev changes this checkout, and away from the caller's stdin and stdout.
exclusively() {
  mkdir -p "$build"
  (
    flock --nonblock 9 || { say "waiting for another tools/dev in this checkout" && flock 9; }
    "$@" 9>&-
  ) 9>"$build/.dev-lock" </dev/null >&2
}

cmake_cache_value() {
  [[ ! -f $build/CMakeCache.txt ]] || sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"
}

configure() {
  local toolkit nvfatbin configured_toolkit options=()
  install_build_packages
  configured_toolkit=$(cmake_cache_value CUKLOAD_CUDA_ROOT)
  choose_toolkit "$configured_toolkit"
  choose_nvfatbin "$toolkit"
  provide_nvdisasm "$toolkit"

  # The build folder may be new, left by a configuration that failed, or copied from another checkout.
  if [[ ! $(cmake_cache_value CMAKE_HOME_DIRECTORY) -ef $root || ! (-f $build/build.ninja || -f $build/Makefile) ]]; then
    options+=(--fresh "${cmake_options[@]}")
    if have ninja; then options+=(-G Ninja); fi
    if have ccache; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  elif [[ $toolkit -ef $configured_toolkit ]]; then
    [[ $nvfatbin != "$(cmake_cache_value CUKLOAD_NVFATBIN_DIR)" ]] || return 0
  else
    options+=(-UCUKLOAD_NVCC)
  fi
  say "configuring, with the CUDA toolkit in $toolkit"
  cmake -S "$root" -B "$build" "${options[@]}" -DCUKLOAD_CUDA_ROOT="$toolkit" -DCUKLOAD_NVFATBIN_DIR="$nvfatbin" >/dev/null
}

# Builds the targets given, or all but the benchmarks.
build_targets() {
  local idle='Re-checking globbed directories|^ninja: (no work to do|Entering directory)|\] Built target '
  configure
  # With paths taken relative to the checkout, other checkouts share ccache's results.
  # Without the sloppiness, ccache declines whatever uses a precompiled header.
  CCACHE_BASEDIR=${CCACHE_BASEDIR-$root} CCACHE_SLOPPINESS=${CCACHE_SLOPPINESS-pch_defines,time_macros} \
    cmake --build "$build" --parallel "$jobs" --target "${@:-all}" |
    { grep --line-buffered --text -Ev "$idle" || true; }
}
