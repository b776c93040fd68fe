#pragma once

#include <cukload/compile.hpp>

#include "compile/nvrtc.hpp"
#include "support/toolkit.hpp"

#include <mutex>
#include <optional>

namespace cukload::detail {

/// Everything behind a `Compiler`. Each part is found or opened when it is first needed.
class CompilerState {
public:
  explicit CompilerState(CompilerOptions options) : options_(std::move(options)) {}

  [[nodiscard]] const Toolkit& toolkit();
  [[nodiscard]] const Nvrtc& nvrtc();

private:
  CompilerOptions options_;
  std::mutex mutex_;
  std::optional<Toolkit> toolkit_;
  std::optional<Nvrtc> nvrtc_;
};

}  // namespace cukload::detail
