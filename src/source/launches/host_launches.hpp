#pragma once

#include "source/outline.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// Makes the compiler instantiate the template kernels that a file's host code launches or takes the address of.
///
/// Host code can't be compiled, so this writes a skeleton of it: functions that are never called, and hold only
/// what decides those kernels' template arguments.
class HostLaunches {
public:
  struct Launch {
    std::string kernel{};    ///< The template's qualified name; or that of the host code which leads to it.
    std::uint32_t site = 0;  ///< Of its name in the host code.
  };

  /// Both must outlive it.
  HostLaunches(std::span<const MacroToken> tokens, std::span<const Entity> entities);
  HostLaunches(HostLaunches&& other) noexcept;
  HostLaunches& operator=(HostLaunches&& other) noexcept;
  HostLaunches(const HostLaunches&) = delete;
  HostLaunches& operator=(const HostLaunches&) = delete;
  ~HostLaunches();

  /// What to append to the source, whose host functions and mutable host variables are gone. Empty if no host
  /// code uses a template kernel. It adds nothing to the compiled code but those instances.
  [[nodiscard]] std::string code() const;

  /// The identifiers in `code` that may name the file's own types, constants and constexpr functions.
  [[nodiscard]] std::vector<std::string_view> names() const;

  /// Whether the word names a template kernel, or a host template that leads to one.
  [[nodiscard]] bool leads_to_kernel(std::string_view word) const;
  [[nodiscard]] bool has_template_kernels() const;

  /// Whether a diagnostic lies in `code` itself, going by its first line: `file:line:column: ...`.
  [[nodiscard]] static bool caused(std::string_view diagnostic);

  /// Leaves out or simplifies what the errors among `diagnostics` lie in, or were instantiated from.
  /// False if that changes nothing.
  bool retreat(std::span<const std::string> diagnostics);
  /// Leaves out everything.
  void abandon();

  /// The launches for which `code` may not give nvcc's instances, each template once.
  [[nodiscard]] std::vector<Launch> unresolved() const;

private:
  class Skeleton;
  std::unique_ptr<Skeleton> skeleton_;
};

}  // namespace cukload::detail
