#include "tuning/format.hpp"

#include "support/encoding.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace cukload::detail {
namespace {

using RecordFields = std::vector<std::string>;

constexpr std::string_view magic = "cukload-tuning ";
/// The fields of a result before its names and values.
constexpr std::size_t fixed_fields = 15;

std::string short_digest(std::string_view text) { return sha256(text).substr(0, 8); }

std::string line_of(const RecordFields& fields) {
  std::string line;
  for (const std::string& field : fields) {
    for (const char c : field) {
      const auto byte = static_cast<unsigned char>(c);
      if (byte < 0x20 || byte > 0x7e || c == '%') {
        line += fmt::format("%{:02X}", byte);
      } else {
        line += c;
      }
    }
    line += '\t';
  }
  return line + short_digest(line) + '\n';
}

std::string unescaped(std::string_view field) {
  std::string text;
  for (std::size_t i = 0; i < field.size(); ++i) {
    unsigned byte = static_cast<unsigned char>(field[i]);
    if (field[i] == '%' && i + 2 < field.size()) {
      std::from_chars(field.data() + i + 1, field.data() + i + 3, byte, 16);
      i += 2;
    }
    text += static_cast<char>(byte);
  }
  return text;
}

/// Returns no fields if the line's checksum is wrong.
RecordFields fields_of(std::string_view line) {
  const std::size_t end = line.rfind('\t');
  if (end == std::string_view::npos || short_digest(line.substr(0, end + 1)) != line.substr(end + 1)) return {};
  RecordFields fields;
  for (const std::string_view field : split(line.substr(0, end), '\t')) fields.push_back(unescaped(field));
  return fields;
}

template <class Number>
bool read(std::string_view text, Number& number) {
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number);
  return error == std::errc{} && rest == end && std::isfinite(static_cast<double>(number));
}

bool read(std::string_view text, std::optional<double>& number) { return text.empty() || read(text, number.emplace()); }

bool read(std::string_view text, VariantStatus& status) {
  using enum VariantStatus;
  for (const VariantStatus candidate : {ok, wrong, faulted, timed_out, compile_failed, cannot_launch}) {
    status = candidate;
    if (to_string(candidate) == text) return true;
  }
  return false;
}

std::string written(std::optional<double> number) { return number ? fmt::format("{}", *number) : ""; }

std::optional<TuningRecord> record_of(const RecordFields& fields) {
  TuningRecord record;
  if (fields.size() < 3 || !read(fields[2], record.time)) return std::nullopt;
  record.sweep = fields[1];
  if (fields[0] == "concluded") return record;
  if (fields.size() < fixed_fields || (fields.size() - fixed_fields) % 2 != 0) return std::nullopt;
  VariantResult result{.reason = fields[4], .retimed = fields[5] == "retimed"};
  Distribution& us = result.us;
  const bool is_sound = fields[0] == "result" && read(fields[3], result.status) &&
                        read(fields[6], result.max_registers) && read(fields[7], us.count) && read(fields[8], us.min) &&
                        read(fields[9], us.max) && read(fields[10], us.p50) && read(fields[11], us.p95) &&
                        read(fields[12], us.p99) && read(fields[13], us.p50_low) && read(fields[14], us.p50_high);
  if (!is_sound) return std::nullopt;
  for (std::size_t i = fixed_fields; i < fields.size(); i += 2) {
    result.variant.values.emplace_back(fields[i], fields[i + 1]);
  }
  record.result = std::move(result);
  return record;
}

}  // namespace

std::string tuning_header(const TuningKey& key) {
  RecordFields fields{"key"};
  for (const Fact& fact : key.facts) fields.insert(fields.end(), {fact.label, fact.value});
  return fmt::format("{}{}\n{}", magic, tuning_format, line_of(fields));
}

std::string tuning_line(const TuningRecord& record) {
  if (!record.result) return line_of({"concluded", record.sweep, std::to_string(record.time)});
  const VariantResult& result = *record.result;
  const Distribution& us = result.us;
  RecordFields fields{"result", record.sweep, std::to_string(record.time), std::string(to_string(result.status))};
  fields.insert(fields.end(), {result.reason, result.retimed ? "retimed" : "once", std::to_string(result.max_registers),
                               std::to_string(us.count), written(us.min), written(us.max), written(us.p50),
                               written(us.p95), written(us.p99), written(us.p50_low), written(us.p50_high)});
  for (const auto& [name, value] : result.variant.values) fields.insert(fields.end(), {name, value});
  return line_of(fields);
}

TuningFile parse_tuning_file(std::string_view bytes) {
  // A crash of the machine can leave zeros at the end.
  const std::string text = is_text(bytes) ? decode_text(bytes) : std::string(bytes);
  TuningFile file;
  if (!text.starts_with(magic)) return file;
  const std::vector<std::string_view> lines = split(text, '\n');
  if (!read(trim(lines.front().substr(magic.size())), file.format)) return {};
  if (file.format != tuning_format || lines.size() < 2) return file;

  const RecordFields key = fields_of(lines[1]);
  if (key.empty() || key.front() != "key") return file;
  for (std::size_t i = 1; i + 1 < key.size(); i += 2) file.key.facts.push_back({key[i], key[i + 1]});
  for (std::size_t i = 2; i < lines.size(); ++i) {
    if (auto record = record_of(fields_of(lines[i]))) file.records.push_back(std::move(*record));
  }
  return file;
}

}  // namespace cukload::detail
