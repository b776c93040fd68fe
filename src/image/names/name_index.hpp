#pragma once

#include <cukload/signature.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cukload::detail {

/// Indexes an image's distinct kernels, or its globals, by every name that a person might type for them. The index
/// points into the list that it was built from.
class NameIndex {
public:
  struct Entry {
    std::size_t position = 0;  ///< Where the symbol first occurs in the list.
    std::string_view symbol{};
    std::string_view name{};
    std::span<const Parameter> params{};
  };
  using Matches = std::vector<const Entry*>;

  explicit NameIndex(std::span<const KernelInfo> kernels);
  explicit NameIndex(std::span<const GlobalInfo> globals);

  [[nodiscard]] const std::vector<Entry>& entries() const noexcept { return entries_; }
  /// The entries that fit `typed` best. More than one is an ambiguity.
  [[nodiscard]] Matches find(std::string_view typed) const;
  /// The shortest readable text that finds this entry alone, or else its symbol.
  [[nodiscard]] std::string selector(const Entry& entry) const;

private:
  /// The ways in which a name may stand for an entry, from the best fit to the worst.
  enum Fit : std::size_t { whole, whole_without_arguments, trailing, trailing_without_arguments, fit_count };

  void add(const Entry& entry);
  [[nodiscard]] Matches named(Fit fit, const std::string& key) const;
  [[nodiscard]] Matches with_leading_arguments(Fit fit, const std::string& key) const;

  std::vector<Entry> entries_;
  std::unordered_map<std::string_view, std::size_t> by_symbol_;
  std::array<std::unordered_map<std::string, std::vector<std::size_t>>, fit_count> by_name_;
};

}  // namespace cukload::detail
