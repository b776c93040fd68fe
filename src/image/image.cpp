#include <cukload/image.hpp>

#include "image/image_state.hpp"
#include "image/names/lookup.hpp"
#include "support/access.hpp"
#include "support/costs.hpp"
#include "support/os/file.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

namespace cukload {

std::string_view to_string(ImageFormat format) noexcept {
  switch (format) {
    case ImageFormat::ptx: return "ptx";
    case ImageFormat::cubin: return "cubin";
    case ImageFormat::fatbin: return "fatbin";
  }
  return "unknown";
}

Image detail::make_image(ImageState state) {
  state.names = make_image_names();
  return Access::make<Image>(std::make_shared<const ImageState>(std::move(state)));
}

std::string_view to_string(CacheUse use) noexcept {
  if (use == CacheUse::off) return "off";
  return use == CacheUse::hit ? "hit" : "miss";
}

Image::Image(std::shared_ptr<const detail::ImageState> state) noexcept : state_(std::move(state)) {}

Image Image::file(const std::filesystem::path& path) {
  const detail::PhaseTimer timer(Phase::read);
  detail::ImageState state = detail::read_image(path.string(), detail::read_file(path));
  detail::add_cost(state.costs, timer.stop());
  return detail::make_image(std::move(state));
}

Image Image::bytes(std::string name, std::span<const std::byte> content) {
  return text(std::move(name), detail::as_text(content));
}

Image Image::text(std::string name, std::string_view content) {
  return detail::make_image(detail::read_image(std::move(name), std::string(content)));
}

const std::string& Image::name() const noexcept { return state_->name; }
ImageFormat Image::format() const noexcept { return state_->format; }
std::span<const std::byte> Image::data() const noexcept { return std::as_bytes(std::span(state_->bytes)); }
const std::vector<std::string>& Image::targets() const noexcept { return state_->targets; }
const std::vector<KernelInfo>& Image::kernels() const noexcept { return state_->kernels; }
const std::vector<GlobalInfo>& Image::globals() const noexcept { return state_->globals; }
const std::vector<std::string>& Image::warnings() const noexcept { return state_->warnings; }
const Origin& Image::origin() const noexcept { return state_->origin; }
const Costs& Image::costs() const noexcept { return state_->costs; }

}  // namespace cukload
