#pragma once

#include <cukload/image.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The shortest name by which `Image::kernel` finds this kernel again: "nested", "twin(int*)", "fill<int, 7>". The
/// result is the symbol only if no readable name is unambiguous.
[[nodiscard]] std::string selector(const Image& image, const KernelInfo& kernel);

/// "fill" for "geo::fill<int, 7>".
[[nodiscard]] std::string_view base_name(std::string_view qualified_name);

/// An image's names, which are indexed at the first lookup.
class ImageNames;
[[nodiscard]] std::shared_ptr<ImageNames> make_image_names();

}  // namespace cukload::detail
