#pragma once

#include <cukload/compile.hpp>

#include "compile/cache/cache.hpp"
#include "compile/workers/compile_queue.hpp"
#include "compile/workers/dispatcher.hpp"
#include "source/header_files.hpp"
#include "source/preprocess/header_summaries.hpp"
#include "support/toolkit/toolkit.hpp"

#include <memory>
#include <mutex>
#include <optional>

namespace cukload::detail {

/// Everything behind a `Compiler`. Each part is found or opened when it is first needed.
class CompilerState {
public:
  explicit CompilerState(CompilerOptions options);

  [[nodiscard]] const CompilerOptions& options() const noexcept { return options_; }
  [[nodiscard]] const Toolkit& toolkit();
  /// `Toolkit::identity`, as it was when the toolkit was found.
  [[nodiscard]] const std::string& toolkit_identity();
  [[nodiscard]] Dispatcher& dispatcher();
  /// Null if the cache is off.
  [[nodiscard]] Cache* cache();
  [[nodiscard]] CompileQueue& queue() noexcept { return *queue_; }
  [[nodiscard]] HeaderFiles& header_files() noexcept { return header_files_; }
  [[nodiscard]] HeaderSummaries& header_summaries() noexcept { return header_summaries_; }

private:
  CompilerOptions options_;
  std::shared_ptr<CompileQueue> queue_;
  HeaderFiles header_files_;
  HeaderSummaries header_summaries_;
  std::mutex mutex_;
  std::optional<Toolkit> toolkit_;
  std::string toolkit_identity_;
  std::unique_ptr<Cache> cache_;
  std::unique_ptr<Dispatcher> dispatcher_;
};

}  // namespace cukload::detail
