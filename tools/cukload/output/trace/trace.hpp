#pragma once

#include <cukload/costs.hpp>

#include "options/options.hpp"

#include <memory>

namespace cukload::cli {

/// What `--trace` writes. Without that option, it does nothing.
class Trace {
public:
  /// Construct it before the `JobRunner`, so that CUPTI starts before the driver.
  explicit Trace(const Options& options);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  Trace(Trace&&) = delete;
  Trace& operator=(Trace&&) = delete;
  /// If a failure came before `finish`, writes what is known.
  ~Trace();

  /// Until this call, a failure leaves an existing trace file alone, since the file may be an input that hasn't been
  /// read yet.
  void note_inputs_read();

  /// Adds host phases. A phase that is added twice is shown once.
  void add(const Costs& costs);
  /// Writes the file, with these phases too and the GPU's kernels and copies so far. Throws `io`.
  void finish(const Costs& costs);

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cukload::cli
