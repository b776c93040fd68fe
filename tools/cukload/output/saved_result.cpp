#include "output/saved_result.hpp"

#include <cukload/timing.hpp>

#include "support/encoding.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace cukload::cli {
namespace {

using ResultDocument = nlohmann::ordered_json;

constexpr int format = 1;
constexpr const char* kind = "cukload bench result";
constexpr std::size_t max_result_bytes = std::size_t{16} << 20U;

[[noreturn]] void refuse(const std::filesystem::path& file, std::string_view why) {
  detail::fail(ErrorCode::bad_option, "{} can't be a baseline: {}. Write one with --save-result", file.string(), why);
}

/// Deep nesting would overflow the stack when a value is copied.
bool is_shallow(int depth, ResultDocument::parse_event_t /*event*/, const ResultDocument& /*value*/) {
  return depth < 8;
}

}  // namespace

std::string result_text(const SavedResult& result) {
  const ResultDocument document{{"format", format},
                                {"kind", kind},
                                {"source_sha256", result.source_sha256},
                                {"options", result.options},
                                {"environment", result.environment},
                                {"p50_us", distribution(result.samples_us).p50},
                                {"samples_us", result.samples_us}};
  return document.dump(2, ' ', false, ResultDocument::error_handler_t::replace) + '\n';
}

SavedResult read_result(const std::filesystem::path& file) {
  const std::string text = detail::decode_text(detail::read_file(file, max_result_bytes));
  const ResultDocument document = ResultDocument::parse(text, is_shallow, false);
  if (!document.is_object()) refuse(file, "it is not a JSON object");
  if (document.value("kind", ResultDocument()) != kind) refuse(file, "it is not a saved result");
  if (const ResultDocument found = document.value("format", ResultDocument()); found != format) {
    refuse(file, fmt::format("its format is {}, and this cukload reads {}", found.dump(), format));
  }
  SavedResult result;
  const auto read = [&](const char* key, auto& into) {
    try {
      document.at(key).get_to(into);
    } catch (const ResultDocument::exception&) {
      refuse(file, fmt::format("its \"{}\" is missing or damaged", key));
    }
  };
  read("source_sha256", result.source_sha256);
  read("options", result.options);
  read("environment", result.environment);
  read("samples_us", result.samples_us);
  const auto is_time = [](double us) { return std::isfinite(us) && us >= 0; };
  if (result.samples_us.empty() || !std::ranges::all_of(result.samples_us, is_time) ||
      distribution(result.samples_us).p50 <= 0) {
    refuse(file, "its samples are not positive times");
  }
  return result;
}

}  // namespace cukload::cli
