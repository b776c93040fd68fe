#pragma once

#include <cukload/image.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The shortest name by which `Image::kernel` finds this kernel again: "nested", "twin(int*)", "fill<int, 7>".
/// It is the symbol only where nothing readable tells two kernels apart.
[[nodiscard]] std::string selector(const Image& image, const KernelInfo& kernel);

/// "fill" for "geo::fill<int, 7>".
[[nodiscard]] std::string_view base_name(std::string_view qualified_name);

/// An image's names, indexed when one is first looked up.
class ImageNames;
[[nodiscard]] std::shared_ptr<ImageNames> make_image_names();

}  // namespace cukload::detail
