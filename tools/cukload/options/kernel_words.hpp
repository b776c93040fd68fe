#pragma once

// The value of `--then` or `--against`: `[FILE:]KERNEL [WORD...]`.

#include "job/spec/job_settings.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

struct KernelWords {
  std::optional<std::string> file{};
  std::string kernel{};  ///< Empty if none is named.
  std::vector<std::string> words{};
  std::vector<std::string> later{};  ///< The text after each `--then` among the words.
};

/// A relative FILE is in `folder`.
[[nodiscard]] KernelWords split_kernel_words(const std::string& text, const std::filesystem::path& folder = {});

/// Adds the launch that `--then` describes, and any checks among its words. An empty text adds none. Throws
/// `bad_option`.
void add_step(const std::string& text, job::JobSettings& into);

}  // namespace cukload::cli
