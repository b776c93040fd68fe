#pragma once

#include "source/launches/host_program.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace cukload::detail::launches {

/// One line of a skeleton.
struct Line {
  std::string text{};
  std::string group{};               ///< The name that it helps to declare.
  std::vector<std::string> needs{};  ///< The skeleton's own names in its text.
  bool is_statement = false;         ///< It can be left out alone. Any other line takes its group with it.
  bool is_dropped = false;
};

/// A site, whether or not it has a statement. It has exactly one of `callee`, `kernel` and `calls_lambda`.
struct Use {
  std::string group{};  ///< That it lies in.
  std::string mark{};
  std::string callee{};
  std::string kernel{};
  std::uint32_t site = 0;
  bool calls_lambda = false;
  bool is_in_lambda = false;  ///< Its statement, if any, depends on a generic lambda's being called.
};

struct Draft {
  std::vector<Line> lines{};
  std::vector<Use> uses{};
  /// The names of overloads that became one function, so that a call of one instantiates what any would.
  std::vector<std::size_t> merged{};
};

/// The skeletons of the host code that leads to template kernels.
[[nodiscard]] Draft write_skeletons(const HostProgram& program);

/// The identifiers in a line, with those in its comments.
[[nodiscard]] std::vector<std::string_view> words_of(std::string_view line);

/// Whether a group is that of a function that isn't a template.
[[nodiscard]] bool is_root_group(std::string_view group);

}  // namespace cukload::detail::launches
