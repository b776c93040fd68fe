#include "run/destination.hpp"

#include "output/files.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace cukload::cli {

void require_destination(std::string_view option, const std::filesystem::path& file, const Options& options) {
  if (file.empty()) detail::fail(ErrorCode::bad_option, "{} needs a file's name", option);
  const auto is_it = [&](const std::filesystem::path& input) { return is_same_file(file, input); };
  if (std::ranges::any_of(options.files, is_it) || std::ranges::any_of(options.links, is_it)) {
    detail::fail(ErrorCode::bad_option, "{} {} would overwrite an input", option, file.string());
  }
  require_writable(file);
}

}  // namespace cukload::cli
