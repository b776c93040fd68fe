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

/// Which array of a file is wanted, and for what.
struct ArrayRequest {
  std::string_view array{};  ///< As it was named; otherwise the only one, or else the one named `parameter`.
  std::string_view parameter{};
  Scalar type = Scalar::none;  ///< For numbers whose type the file doesn't give.
};

/// Whether the text is a data file's name, perhaps followed by an array's.
[[nodiscard]] bool is_data_file(std::string_view text);
[[nodiscard]] DataFileName split_data_file(std::string_view text);

/// The array, in its own type. Throws `io`, `bad_image` for damage or a format that isn't read, and `bad_argument` if
/// the request doesn't fit the file.
[[nodiscard]] Array read_data_file(const std::filesystem::path& path, const ArrayRequest& request);

/// For the readers of formats that hold several arrays: the index of the one that is wanted.
[[nodiscard]] std::size_t choose_array(std::span<const std::string> names, const ArrayRequest& request);

}  // namespace cukload::job
