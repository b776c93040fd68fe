#include "run/destination.hpp"

#include "output/files.hpp"
#include "support/fail.hpp"
#include "values/recipe.hpp"

#include <algorithm>
#include <array>

namespace cukload::cli {
namespace {

/// By its ending, since which headers and arrays a launch reads is known only later, or never if it fails.
bool holds_code_or_data(const std::filesystem::path& file) {
  constexpr auto code = std::to_array<std::string_view>(
      {".cu", ".cuh", ".h", ".hpp", ".inc", ".inl", ".cpp", ".ptx", ".cubin", ".fatbin", ".ltoir", ".o", ".a", ".so"});
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return false;
  const std::filesystem::path real = resolved(file);
  return is_data_file(real.native()) || std::ranges::count(code, real.extension().native()) != 0;
}

}  // namespace

void require_destination(std::string_view option, const std::filesystem::path& file, const Options& options) {
  if (file.empty()) detail::fail(ErrorCode::bad_option, "{} needs a file's name", option);
  const auto is_it = [&](const std::filesystem::path& input) { return is_same_file(file, input); };
  if (std::ranges::any_of(options.files, is_it) || std::ranges::any_of(options.links, is_it)) {
    detail::fail(ErrorCode::bad_option, "{} {} would overwrite an input", option, file.string());
  }
  if (holds_code_or_data(file)) {
    detail::fail(ErrorCode::bad_option, "{} {} would overwrite code or data; give another name", option, file.string());
  }
  require_writable(file);
}

}  // namespace cukload::cli
