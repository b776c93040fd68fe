#include "inspect/source_files.hpp"

#include <cukload/error.hpp>

#include "output/files.hpp"
#include "support/encoding.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace cukload::cli {
namespace {

/// An image may name anything: a pipe, a device, or a file of /proc, which claims to be empty and may never end.
std::string read_if_ordinary(const std::string& file) {
  constexpr std::size_t most_bytes = std::size_t{4} << 20U;
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error) || std::filesystem::file_size(file, error) == 0) return {};
  try {
    const std::string bytes = detail::read_file(file, most_bytes);
    return detail::is_text(bytes) ? detail::decode_text(bytes) : std::string();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

void SourceFiles::read_for(const KernelReport& report) {
  const auto read_named_by = [this](const auto& lines) {
    for (const auto& line : lines) {
      read(line.source.file);
      read(line.call_site.file);
    }
  };
  read_named_by(report.ptx);
  read_named_by(report.sass.instructions);
}

void SourceFiles::read(const std::string& file) {
  if (file.empty() || !tried_.insert(file).second) return;
  const Source* own = input_.source();
  const std::string text = own != nullptr && is_same_file(file, input_.name()) ? own->code() : read_if_ordinary(file);
  if (text.empty()) return;
  const auto lines =
      detail::split(std::string_view(text).substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)), '\n');
  texts_[file].assign(lines.begin(), lines.end());
}

std::string_view SourceFiles::line(const SourceLine& place) const {
  const auto found = texts_.find(place.file);
  const auto index = static_cast<std::size_t>(place.line) - 1;
  return found != texts_.end() && index < found->second.size() ? detail::trim(found->second[index]) : "";
}

}  // namespace cukload::cli
