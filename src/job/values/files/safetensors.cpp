#include "job/values/files/safetensors.hpp"

#include "image/arguments/scalar_types.hpp"
#include "job/values/files/byte_stream.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>

namespace cukload::job {
namespace {

using detail::fail;
using SafetensorsJson = nlohmann::json;

/// The format's own limit.
constexpr std::uint64_t max_json_bytes = 100'000'000;

[[noreturn]] void fail_damaged_safetensors(std::string_view cause) {
  fail(ErrorCode::bad_image, "it is no .safetensors file, or a damaged one: {}; save or download it again", cause);
}

std::uint64_t read_header_length(ByteStream& stream) {
  std::uint64_t length = 0;
  const std::string bytes = stream.read_text(sizeof length);
  std::memcpy(&length, bytes.data(), bytes.size());
  return length;
}

std::vector<std::size_t> counts_in(const SafetensorsJson& entry, const char* key) {
  const auto list = entry.find(key);
  const auto is_count = [](const SafetensorsJson& item) { return item.is_number_unsigned(); };
  if (list == entry.end() || !list->is_array() || list->size() > max_file_dimensions ||
      !std::all_of(list->begin(), list->end(), is_count))
    fail_damaged_safetensors(fmt::format("an array has no readable '{}'", key));
  return list->get<std::vector<std::size_t>>();
}

/// A complex number is read as two real ones.
Scalar dtype_of(const SafetensorsJson& entry) {
  const auto given = entry.find("dtype");
  if (given == entry.end() || !given->is_string()) fail_damaged_safetensors("an array has no readable 'dtype'");
  const auto& name = given->get_ref<const std::string&>();
  const auto* const dtype = detail::find_scalar_type(&detail::ScalarType::safetensors, name == "C64" ? "F32" : name);
  if (dtype == nullptr) {
    fail(ErrorCode::bad_image, "it holds numbers of the type {}; save them as another, or their bytes as U8",
         name.substr(0, 32));
  }
  return dtype->scalar;
}

}  // namespace

bool is_safetensors(const detail::Descriptor& file) {
  ByteStream stream(file, 0);
  const std::uint64_t length = read_header_length(stream);
  if (length > max_json_bytes || stream.read_text(1) != "{") return false;
  const std::string start = stream.read_text(std::min<std::uint64_t>(length, 1U << 16U));
  return detail::contains(start, "\"data_offsets\"") || detail::contains(start, "\"__metadata__\"");
}

Array read_safetensors(const detail::Descriptor& file, const ArrayRequest& request) {
  ByteStream stream(file, 0);
  const std::uint64_t length = read_header_length(stream);
  if (length > max_json_bytes || length > stream.bytes_left())
    fail_damaged_safetensors("it has no room for its header");
  const SafetensorsJson header = SafetensorsJson::parse(stream.read_text(length), nullptr, false);
  if (!header.is_object()) fail_damaged_safetensors("its header is no JSON object");

  std::vector<std::string> names;
  for (const auto& [name, entry] : header.items()) {
    if (name != "__metadata__") names.push_back(name);
  }
  const SafetensorsJson& entry = header.at(names.at(choose_array(names, request)));
  const Scalar type = dtype_of(entry);
  Shape shape = counts_in(entry, "shape");
  if (entry.at("dtype") == "C64") shape.push_back(2);
  const std::vector<std::size_t> offsets = counts_in(entry, "data_offsets");
  if (offsets.size() != 2 || offsets[1] < offsets[0] || offsets[1] - offsets[0] != data_bytes(type, shape))
    fail_damaged_safetensors("an array's offsets don't fit its shape");
  if (offsets[1] > stream.bytes_left()) fail_damaged_safetensors("it is cut short");
  return ByteStream(file, sizeof length + length + offsets[0]).read_array(type, shape);
}

}  // namespace cukload::job
