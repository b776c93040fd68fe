#include "job/values/files/data_file.hpp"

#include "job/values/files/byte_stream.hpp"
#include "job/values/files/npy.hpp"
#include "job/values/files/npy_header.hpp"
#include "job/values/files/npz.hpp"
#include "job/values/files/safetensors.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::job {
namespace {

using detail::fail;

constexpr auto numeric_endings = std::to_array<std::string_view>({".npy", ".npz", ".safetensors", ".bin"});
constexpr auto torch_endings = std::to_array<std::string_view>({".pt", ".pth", ".ckpt"});
constexpr auto table_endings = std::to_array<std::string_view>({".csv", ".tsv", ".txt"});

bool ends_with_one_of(std::string_view path, std::span<const std::string_view> endings) {
  const std::string ending = detail::lower_case(path.substr(std::min(path.rfind('.'), path.size())));
  return std::ranges::count(endings, ending) > 0;
}

bool has_data_ending(std::string_view path) {
  return ends_with_one_of(path, numeric_endings) || ends_with_one_of(path, torch_endings) ||
         ends_with_one_of(path, table_endings);
}

Array read_raw(ByteStream file, Scalar type) {
  if (file.bytes_left() % detail::size_of(type) != 0) {
    fail(ErrorCode::bad_argument, "its {} are no whole number of {}, which has {} each",
         detail::counted(file.bytes_left(), "byte"), to_string(type), detail::size_of(type));
  }
  return file.read_array(type, {file.bytes_left() / detail::size_of(type)});
}

Array read_by_content(const std::filesystem::path& path, const ArrayRequest& request) {
  const detail::Descriptor file = open_seekable(path);
  const std::string start = ByteStream(file, 0).read_text(16);
  const std::string ending = detail::lower_case(path.extension().native());
  if (start.starts_with("version https://"))
    fail(ErrorCode::bad_image, "it is a Git LFS pointer; fetch the file itself with 'git lfs pull'");
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) {
    if (std::optional<Array> array = read_npz(file, request)) return std::move(*array);
    if (ending != ".bin")
      fail(ErrorCode::bad_image, "it is a zip archive with no .npy file in it; write it with numpy.savez");
  }
  if (is_safetensors(file) || (ending == ".safetensors" && !start.starts_with(npy_magic)))
    return read_safetensors(file, request);

  const bool is_npy = start.starts_with(npy_magic);
  // Before version 1.6, PyTorch wrote a pickle of this number first.
  if (start.starts_with("\x80\x02\x8a\x0a\x6c\xfc\x9c\x46") || (!is_npy && ends_with_one_of(ending, torch_endings)))
    refuse_torch_file();
  if (!is_npy && ends_with_one_of(ending, table_endings)) {
    fail(ErrorCode::bad_argument, "it is a table of text; convert it with numpy.save('x.npy', numpy.loadtxt(FILE{}))",
         ending == ".csv" ? ", delimiter=','" : "");
  }
  if (!request.array.empty())
    fail(ErrorCode::bad_argument, "it holds one array, with no name; leave out ':{}'", request.array);
  ByteStream stream(file, 0);
  if (is_npy || ending != ".bin") return read_npy(stream, request.type);
  return read_raw(std::move(stream), request.type != Scalar::none ? request.type : Scalar::u8);
}

}  // namespace

DataFileName split_data_file(std::string_view text) {
  std::size_t start = 0;
  for (auto colon = text.find(':'); colon != std::string_view::npos; colon = text.find(':', start = colon + 1)) {
    if (has_data_ending(text.substr(start, colon - start)))
      return {.path = text.substr(0, colon), .array = text.substr(colon + 1)};
  }
  return {.path = text};
}

bool is_data_file(std::string_view text) { return has_data_ending(split_data_file(text).path); }

Array read_data_file(const std::filesystem::path& path, const ArrayRequest& request) {
  try {
    return read_by_content(path, request);
  } catch (const Error& error) {
    fail(error.code(), "can't read {}: {}", path.native(), error.what());
  }
}

std::size_t choose_array(std::span<const std::string> names, const ArrayRequest& request) {
  if (request.array.empty() && names.size() == 1) return 0;
  const auto found = std::ranges::find(names, request.array.empty() ? request.parameter : request.array);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  if (names.empty()) fail(ErrorCode::bad_image, "it holds no array");

  constexpr std::size_t most_listed = 20;
  std::string list = detail::join(names.first(std::min(names.size(), most_listed)), ", ");
  if (names.size() > most_listed) list += fmt::format(" and {} more", detail::grouped(names.size() - most_listed));
  if (request.array.empty()) {
    fail(ErrorCode::bad_argument, "it holds several arrays, and none is named {}; choose one as FILE:NAME from {}",
         request.parameter, list);
  }
  const auto meant = detail::closest(request.array, names);
  fail(ErrorCode::bad_argument, "it has no array '{}'{} It holds {}", request.array,
       meant ? fmt::format("; did you mean '{}'?", *meant) : ".", list);
}

}  // namespace cukload::job
