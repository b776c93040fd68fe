#include "job/build/kernel_file.hpp"

#include "compile/inputs/input_file.hpp"
#include "compile/inputs/input_state.hpp"
#include "job/capture/capture.hpp"
#include "support/access.hpp"
#include "support/os/file.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

#include <unistd.h>

namespace cukload::job {
namespace {

template <class Kind>
const Kind* held(const std::variant<Input, Binary>& content) noexcept {
  const auto* input = std::get_if<Input>(&content);
  return input == nullptr ? nullptr : std::get_if<Kind>(&detail::Access::state(*input)->value);
}

}  // namespace

KernelFile KernelFile::open(const std::string& path) {
  const detail::PhaseTimer timer(Phase::read);
  if (std::error_code ignored;
      path != "-" && std::filesystem::exists(std::filesystem::path(path) / capture_file_name, ignored)) {
    auto capture = std::make_shared<const Capture>(read_capture(path));
    KernelFile file(path, Input(Image::bytes(path, std::as_bytes(std::span(capture->image)))));
    file.set_defaults({.sections = {{.launch = {.kernel = capture->symbol}}}});
    file.capture_ = std::move(capture);
    return file;
  }
  if (path != "-") return {path, detail::open_input(path, detail::FileBytes::open(path), timer)};
  return {path,
          detail::open_input("stdin", detail::FileBytes(detail::read_all(STDIN_FILENO, "standard input")), timer)};
}

std::optional<std::string_view> KernelFile::text() const {
  if (source() != nullptr) return source()->code();
  return is_ptx() && !capture_ ? std::optional(detail::as_text(image()->data())) : std::nullopt;
}

Input KernelFile::input() const {
  return binary() != nullptr ? detail::whole_input(*binary()) : std::get<Input>(content_);
}

const Source* KernelFile::source() const noexcept { return held<Source>(content_); }
const Image* KernelFile::image() const noexcept { return held<Image>(content_); }
bool KernelFile::is_ptx() const noexcept { return image() != nullptr && image()->format() == ImageFormat::ptx; }

std::string_view KernelFile::kind() const noexcept {
  if (const Image* loadable = image()) return to_string(loadable->format());
  if (const auto* object = held<Object>(content_)) return to_string(object->format());
  return binary() != nullptr ? to_string(binary()->format()) : "source";
}

}  // namespace cukload::job
