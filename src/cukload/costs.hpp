#pragma once

#include <cukload/export.hpp>

#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload {

namespace detail {
struct Access;
}  // namespace detail

/// A step on the way to a kernel's first result. New phases are only ever appended.
enum class Phase {
  driver_init,
  context,
  read,
  cache,
  compile,
  link,
  module_load,
  resolve,
  warm_up,
  allocate,
  upload,
  first_launch,  ///< Only the host's call, which may return before the kernel starts.
  first_wait,
  download,
  instantiate,  ///< Making a recorded graph executable.
  graph_upload,
  freeze,  ///< A batch's first load, which made every stream wait for the running kernels.
};

/// The enumerator's own spelling, such as "module_load".
[[nodiscard]] CUKLOAD_API std::string_view to_string(Phase phase) noexcept;

/// Host wall time spent in one phase.
struct Cost {
  Phase phase = Phase::driver_init;
  double start_ms = 0;  ///< On one steady clock for the whole process, so that overlap shows.
  double ms = 0;
  /// "lazy" or "eager" for `module_load`, and the step for `warm_up`. The text lasts as long as the process.
  std::string_view note{};
};

/// Phases in the order in which they started. A phase that didn't happen is absent, and a phase may occur more than
/// once.
class CUKLOAD_API Costs {
public:
  [[nodiscard]] std::span<const Cost> phases() const noexcept { return phases_; }
  [[nodiscard]] bool has(Phase phase) const noexcept;
  /// All the time spent in `phase`: 0 if the phase didn't happen.
  [[nodiscard]] double ms(Phase phase) const noexcept;
  /// From the first start to the last end, gaps included.
  [[nodiscard]] double elapsed_ms() const noexcept;

private:
  friend struct detail::Access;

  std::vector<Cost> phases_;
};

/// A waterfall chart in plain text, with one line for each phase.
[[nodiscard]] CUKLOAD_API std::string to_string(const Costs& costs);
CUKLOAD_API std::ostream& operator<<(std::ostream& out, const Costs& costs);

}  // namespace cukload
