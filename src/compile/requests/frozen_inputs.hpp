#pragma once

#include <cukload/kernel_cache.hpp>

#include "compile/inputs/unit.hpp"
#include "source/header_files.hpp"
#include "support/stop.hpp"

#include <filesystem>
#include <map>
#include <mutex>
#include <string_view>

namespace cukload::detail {

/// The files that a kernel cache compiles from, each as it was when first read. Thread-safe.
class FrozenInputs {
public:
  /// Reads the files that the options link.
  explicit FrozenInputs(CompileOptions options);

  [[nodiscard]] Source source(const std::filesystem::path& path);

  /// Compiles on the calling thread if `stays_here`, and otherwise on a worker.
  [[nodiscard]] Image compile(const KernelRequest& request, CompilerState& compiler, bool stays_here, Stop& stop);

private:
  CompileOptions options_;
  HeaderFiles headers_{HeaderFiles::Reading::once};
  std::mutex mutex_;
  std::map<std::filesystem::path, Source> sources_;
};

/// The same for two sources only if they have the same name, text and embedding.
[[nodiscard]] std::string_view digest_of(const Source& source) noexcept;

/// The template instance that a kernel's name asks for. Empty for any other name.
[[nodiscard]] constexpr std::string_view instance_in(std::string_view name) noexcept {
  std::size_t depth = 0;  // Of the parentheses around a list of parameters.
  for (; !name.empty() && (depth > 0 || name.back() == ' ' || name.back() == ')'); name.remove_suffix(1)) {
    if (name.back() == ')') ++depth;
    if (name.back() == '(') --depth;
  }
  return name.ends_with('>') ? name : std::string_view();
}

}  // namespace cukload::detail
