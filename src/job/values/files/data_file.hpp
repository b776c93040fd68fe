#pragma once

// Files of numbers. A name's ending tells that a word means a file, and the content tells its format.

#include "job/values/array.hpp"

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace cukload::job {

/// `FILE[:ARRAY]` in its parts.
struct DataFileName {
  std::string_view path{};
  std::string_view array{};
};

/// Which array to read from a file.
struct ArrayRequest {
  std::string_view array{};  ///< If empty: the file's only array, or else the one named `parameter`.
  std::string_view parameter{};
  Scalar type = Scalar::none;  ///< For numbers whose type the file doesn't give.
};

/// Whether the text is a data file's name, perhaps followed by an array's.
[[nodiscard]] bool is_data_file(std::string_view text);
[[nodiscard]] DataFileName split_data_file(std::string_view text);

/// The array, in its own type. Throws `io`, `bad_image` for damage or a format that isn't read, and `bad_argument` if
/// the request doesn't fit the file.
[[nodiscard]] Array read_data_file(const std::filesystem::path& path, const ArrayRequest& request);

/// The index of the requested array, in a file that holds several.
[[nodiscard]] std::size_t choose_array(std::span<const std::string> names, const ArrayRequest& request);

}  // namespace cukload::job
