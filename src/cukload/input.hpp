#pragma once

#include <cukload/export.hpp>
#include <cukload/image.hpp>
#include <cukload/object.hpp>
#include <cukload/source.hpp>

#include <concepts>
#include <filesystem>
#include <memory>
#include <string_view>

namespace cukload {

namespace detail {
struct InputState;
struct Access;
}  // namespace detail

/// Anything that a compiler takes: a path, a `Source`, an `Object` or an `Image`. Each converts implicitly, so callers
/// seldom name this class.
class CUKLOAD_API Input {
public:
  /// A file of any kind, told apart by content. The file is read each time that it is compiled or looked up.
  Input(std::filesystem::path path);
  template <std::convertible_to<std::string_view> Text>
  Input(const Text& path) : Input(std::filesystem::path(std::string_view(path))) {}
  Input(Source source);
  Input(Object object);
  Input(Image image);

private:
  friend struct detail::Access;

  std::shared_ptr<const detail::InputState> state_;
};

}  // namespace cukload
