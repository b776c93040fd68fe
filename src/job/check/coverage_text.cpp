#include "job/check/coverage_text.hpp"

#include "job/check/check.hpp"
#include "runtime/launch/launch_shape.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

namespace cukload::job {
namespace {

std::size_t reached(const Coverage& coverage) { return coverage.written.value_or(coverage.touched); }

std::string_view verb(const Coverage& coverage) { return coverage.written ? "written" : "changed"; }

std::string share_text(const Coverage& coverage) {
  if (reached(coverage) == 0) return "0%";
  if (reached(coverage) == coverage.count) return "100%";
  const double percent = 100 * static_cast<double>(reached(coverage)) / static_cast<double>(coverage.count);
  if (percent < 0.1) return "under 0.1%";
  return percent > 99.9 ? "over 99.9%" : fmt::format("{:.1f}%", percent);
}

double volume(const Dim3& extents) {
  return static_cast<double>(extents.x) * static_cast<double>(extents.y) * static_cast<double>(extents.z);
}

bool blames_launch(const Coverage& coverage, const LaunchConfig& launch) {
  if (!coverage.gap) return false;
  const double blocks = volume(launch.grid);
  const auto touched = static_cast<double>(coverage.touched);
  // An assumed output's length is a guess, and a reduction fills only its start: one number, or one for each block.
  if (coverage.is_assumed_output) return coverage.touched != 1 && touched != blocks;
  if (coverage.from_zeros && coverage.gap->start + coverage.gap->length == coverage.count) return true;
  // With a thread for each number, it is likelier that the rest was meant to keep its values.
  return blocks * volume(launch.block) < static_cast<double>(coverage.count);
}

}  // namespace

std::string coverage_text(const Coverage& coverage) {
  return fmt::format("{} {} ({})", detail::grouped(reached(coverage)), verb(coverage), share_text(coverage));
}

std::optional<std::string> gap_text(const Coverage& coverage, const Shape& shape) {
  if (!coverage.gap) return std::nullopt;
  const auto place = [&](std::size_t index) { return place_text(index, coordinates_of(index, shape)); };
  const auto [start, length] = *coverage.gap;
  const bool has_others = coverage.touched + length < coverage.count;
  return fmt::format("nothing changed from {} to {}{}", place(start),
                     start + length == coverage.count ? "the end" : place(start + length - 1),
                     has_others ? ", among other places" : "");
}

std::optional<std::string> shape_warning(std::string_view name, const Coverage& coverage, const Shape& shape,
                                         const LaunchConfig& launch) {
  const std::optional<std::string> gap = gap_text(coverage, shape);
  if (!gap || !blames_launch(coverage, launch)) return std::nullopt;
  return fmt::format(
      "{}{} of {} {}: {}. If the kernel should fill it, check the launch shape (grid {}, block {}) and the sizes",
      reached(coverage) == 0 ? "" : "only ", share_text(coverage), name, coverage.written ? "was written" : "changed",
      *gap, detail::to_string(launch.grid), detail::to_string(launch.block));
}

}  // namespace cukload::job
