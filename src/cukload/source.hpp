#pragma once

#include <cukload/costs.hpp>
#include <cukload/export.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace cukload {

namespace detail {
struct SourceState;
struct Access;
}  // namespace detail

/// CUDA C++ text with a name. Immutable; copies share the text.
class CUKLOAD_API Source {
public:
  /// Reads the file now. Its folder is searched for the headers that it includes with quotes.
  [[nodiscard]] static Source file(const std::filesystem::path& path);
  /// `name` appears in diagnostics, and serves as the source's path when resolving `#include "..."`.
  [[nodiscard]] static Source text(std::string name, std::string_view code);

  [[nodiscard]] const std::string& name() const noexcept;
  /// The text as UTF-8, with no byte-order mark and with LF line ends.
  [[nodiscard]] const std::string& code() const noexcept;
  /// The cost of reading the source.
  [[nodiscard]] const Costs& costs() const noexcept;

private:
  friend struct detail::Access;
  explicit Source(std::shared_ptr<const detail::SourceState> state) noexcept;

  std::shared_ptr<const detail::SourceState> state_;
};

}  // namespace cukload
