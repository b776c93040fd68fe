#include "compile/inputs/input_file.hpp"
#include "compile/inputs/input_state.hpp"
#include "compile/link/linker.hpp"
#include "source/source_state.hpp"
#include "support/access.hpp"
#include "support/os/file.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

namespace cukload {
namespace detail {
namespace {

ObjectState object_from(std::string name, std::string bytes) {
  const ObjectFormat format = read_object(name, bytes);
  return {.name = std::move(name), .format = format, .bytes = std::move(bytes)};
}

}  // namespace

Object make_object(ObjectState state) {
  return Access::make<Object>(std::make_shared<const ObjectState>(std::move(state)));
}

Input read_input(std::string name, std::string bytes, Costs costs) {
  if (is_source(bytes)) return make_source(std::move(name), bytes, std::move(costs));
  const Origin origin{.files = {name}};
  if (must_be_linked(bytes)) {
    ObjectState object = object_from(std::move(name), std::move(bytes));
    object.origin = origin;
    object.costs = std::move(costs);
    return make_object(std::move(object));
  }
  ImageState image = read_image(std::move(name), std::move(bytes));
  image.origin = origin;
  image.costs = std::move(costs);
  return make_image(std::move(image));
}

Input with_content(const Input& input) {
  const auto* path = std::get_if<std::filesystem::path>(&Access::state(input)->value);
  if (path == nullptr) return input;
  const PhaseTimer timer(Phase::read);
  const std::variant<Input, Binary> opened = open_input(path->string(), FileBytes::open(*path), timer);
  const auto* binary = std::get_if<Binary>(&opened);
  return binary != nullptr ? whole_input(*binary) : std::get<Input>(opened);
}

}  // namespace detail

std::string_view to_string(ObjectFormat format) noexcept {
  switch (format) {
    case ObjectFormat::ptx: return "ptx";
    case ObjectFormat::cubin: return "cubin";
    case ObjectFormat::fatbin: return "fatbin";
    case ObjectFormat::lto_ir: return "lto_ir";
    case ObjectFormat::host_object: return "host_object";
    case ObjectFormat::archive: return "archive";
  }
  return "unknown";
}

Object::Object(std::shared_ptr<const detail::ObjectState> state) noexcept : state_(std::move(state)) {}

Object Object::file(const std::filesystem::path& path) {
  detail::ObjectState object = detail::object_from(path.string(), detail::read_file(path));
  object.origin.files = {path};
  return detail::make_object(std::move(object));
}

Object Object::bytes(std::string name, std::span<const std::byte> content) {
  return detail::make_object(detail::object_from(std::move(name), std::string(detail::as_text(content))));
}

const std::string& Object::name() const noexcept { return state_->name; }
ObjectFormat Object::format() const noexcept { return state_->format; }
std::span<const std::byte> Object::data() const noexcept { return std::as_bytes(std::span(state_->bytes)); }
const std::vector<std::string>& Object::warnings() const noexcept { return state_->warnings; }
const Origin& Object::origin() const noexcept { return state_->origin; }

Input::Input(std::filesystem::path path)
    : state_(std::make_shared<detail::InputState>(detail::InputState{std::move(path)})) {}
Input::Input(Source source) : state_(std::make_shared<detail::InputState>(detail::InputState{std::move(source)})) {}
Input::Input(Object object) : state_(std::make_shared<detail::InputState>(detail::InputState{std::move(object)})) {}
Input::Input(Image image) : state_(std::make_shared<detail::InputState>(detail::InputState{std::move(image)})) {}

}  // namespace cukload
