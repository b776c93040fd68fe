# The compiler of the sanitized build and of the fuzzers.

# Prints a clang++ that is new enough, and has the sanitizers and libFuzzer.
sanitizing_clang() {
  local compiler
  for compiler in "clang++-$clang_major" clang++; do
    have "$compiler" || continue
    if "$compiler" -fsanitize=fuzzer,address,undefined -x c++ - -o /dev/null 2>/dev/null \
      <<<'static_assert(__clang_major__ >= 16); extern "C" int LLVMFuzzerTestOneInput() { return 0; }'; then
      echo "$compiler"
      return
    fi
  done
  return 1
}

provide_clang() {
  if sanitizing_clang >/dev/null; then
    return
  elif apt_offers "libclang-rt-$clang_major-dev"; then
    apt_install "clang-$clang_major" "libclang-rt-$clang_major-dev"
  else
    apt_install clang libclang-rt-dev
  fi
  sanitizing_clang >/dev/null || lacking "this needs clang++ 16 or newer, with the sanitizers and libFuzzer"
}
