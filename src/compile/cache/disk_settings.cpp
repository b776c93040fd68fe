#include "compile/cache/disk_settings.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <charconv>
#include <system_error>

namespace cukload::detail {
namespace {

constexpr std::uint64_t default_bound = std::uint64_t{2} << 30U;

/// The bytes in "", "K", "mb" or "GiB".
std::optional<std::uint64_t> unit_bytes(std::string_view unit) {
  const std::string lower = lower_case(unit);
  if (lower.empty() || lower == "b") return 1;
  const std::size_t power = std::string_view("kmgt").find(lower.front());
  const std::string_view rest = std::string_view(lower).substr(1);
  if (power == std::string_view::npos || (!rest.empty() && rest != "b" && rest != "ib")) return std::nullopt;
  return std::uint64_t{1024} << (10 * power);
}

std::uint64_t bound_from_environment() {
  const auto value = environment("CUKLOAD_CACHE_SIZE");
  if (!value) return default_bound;
  const std::string_view text = trim(*value);
  const char* const end = text.data() + text.size();
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), end, number, std::chars_format::fixed);
  const auto unit = unit_bytes(trim({rest, end}));
  if (error != std::errc{} || !is_digit(text.front()) || !unit) {
    fail(ErrorCode::bad_option,
         "CUKLOAD_CACHE_SIZE is '{}', which is no size: give bytes, or a number with K, M, G or T such as 512M, "
         "or 0 to keep the cache in memory",
         *value);
  }
  const double bytes = number * static_cast<double>(*unit);
  if (bytes >= 0x1p63) fail(ErrorCode::bad_option, "CUKLOAD_CACHE_SIZE is '{}': give less than 2^63 bytes", *value);
  return static_cast<std::uint64_t>(bytes);
}

std::filesystem::path folder_from_environment() {
  if (const auto named = environment("CUKLOAD_CACHE_DIR")) return *named;
  // The XDG specification has a relative path ignored.
  if (const auto xdg = environment("XDG_CACHE_HOME"); xdg && xdg->starts_with('/')) {
    return std::filesystem::path(*xdg) / "cukload";
  }
  if (const auto home = environment("HOME")) return std::filesystem::path(*home) / ".cache/cukload";
  return {};
}

}  // namespace

DiskSettings disk_settings(const CacheSettings& settings) {
  const std::filesystem::path named = settings.folder.empty() ? folder_from_environment() : settings.folder;
  // The cache stays where it is if the program changes its working folder.
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(named, error);
  return {.folder = error ? named : absolute,
          .bound = settings.disk_bytes ? *settings.disk_bytes : bound_from_environment(),
          .shared = settings.shared,
          .stall_ms = settings.stall_ms};
}

}  // namespace cukload::detail
