#pragma once

#include <cukload/export.hpp>

#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace cukload {

/// What to reserve beyond what a kernel's image asks for. Each size is a minimum, so no limit is ever lowered. Fields
/// are only ever appended.
struct WarmUpOptions {
  std::size_t printf_bytes = 0;  ///< The printf buffer, if the kernel prints.
  std::size_t heap_bytes = 0;    ///< The heap of `malloc` and `new`, if the kernel allocates.
  std::size_t stack_bytes = 0;   ///< Each thread's stack, for recursion, whose depth no image records.
  std::size_t shared_bytes = 0;  ///< The dynamic shared memory that launches will ask for.
};

/// A cost that a first launch hides. New steps are only ever appended.
enum class WarmUpStep {
  code,           ///< Putting the kernel's code on the GPU, which lazy loading puts off.
  printf_buffer,  ///< Shared by the whole context, as are `heap` and `stack`.
  heap,
  stack,  ///< Reserved for every thread that the GPU can hold, so 32 KB comes to gigabytes.
  queue,  ///< The driver's own first use of a launch.
};

/// The enumerator's own spelling.
[[nodiscard]] CUKLOAD_API std::string_view to_string(WarmUpStep step) noexcept;

struct WarmUpCost {
  WarmUpStep step = WarmUpStep::code;
  double ms = 0;
  /// The drop in the GPU's free memory during the step. Allocations by other threads and processes can inflate this
  /// figure.
  std::size_t reserved_bytes = 0;
  /// The size that the buffer, the heap or a thread's stack now has; 0 for other steps.
  std::size_t limit_bytes = 0;
};

/// What a warm-up did. A step that the kernel doesn't need, or that was paid before, is absent.
struct CUKLOAD_API WarmUp {
  std::vector<WarmUpCost> steps{};

  [[nodiscard]] bool has(WarmUpStep step) const noexcept;
  [[nodiscard]] double ms() const noexcept;
  [[nodiscard]] std::size_t reserved_bytes() const noexcept;
};

/// A table in plain text, with one line for each step.
[[nodiscard]] CUKLOAD_API std::string to_string(const WarmUp& warm_up);
CUKLOAD_API std::ostream& operator<<(std::ostream& out, const WarmUp& warm_up);

}  // namespace cukload
