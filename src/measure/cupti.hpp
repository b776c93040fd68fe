#pragma once

#include "measure/activity_log.hpp"

#include <cstdint>
#include <filesystem>
#include <memory>

namespace cukload::detail {

/// The CUPTI calls that cukload uses, behind an interface so that callers don't need CUPTI's headers, which a toolkit
/// may lack.
class Cupti {
public:
  /// Throws `unavailable` if the library can't be opened, or if its version isn't supported.
  [[nodiscard]] static std::unique_ptr<Cupti> open(const std::filesystem::path& library);

  Cupti() = default;
  Cupti(const Cupti&) = delete;
  Cupti(Cupti&&) = delete;
  Cupti& operator=(const Cupti&) = delete;
  Cupti& operator=(Cupti&&) = delete;
  virtual ~Cupti() = default;

  [[nodiscard]] virtual unsigned version() const noexcept = 0;
  /// Sends records to `log` from now on. This object and `log` must last as long as the process. Throws `unavailable`.
  virtual void start(ActivityLog& log) = 0;
  virtual void flush() noexcept = 0;
  [[nodiscard]] virtual std::uint64_t timestamp() const noexcept = 0;
  [[nodiscard]] virtual bool push_tag(std::uint64_t tag) noexcept = 0;
  virtual void pop_tag() noexcept = 0;
};

}  // namespace cukload::detail
