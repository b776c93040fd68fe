#pragma once

#include <cukload/export.hpp>
#include <cukload/origin.hpp>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload {

namespace detail {
struct ObjectState;
struct Access;
}  // namespace detail

/// New formats are only ever appended.
enum class ObjectFormat { ptx, cubin, fatbin, lto_ir, host_object, archive };

/// The enumerator's own spelling.
[[nodiscard]] CUKLOAD_API std::string_view to_string(ObjectFormat format) noexcept;

/// Compiled code that has yet to be linked. Immutable; copies share the bytes.
class CUKLOAD_API Object {
public:
  /// Reads PTX, a relocatable cubin, a fatbin, LTO-IR, or an object or archive from `nvcc -dc`,
  /// told apart by content. For source, see `Compiler::compile_object`.
  [[nodiscard]] static Object file(const std::filesystem::path& path);
  /// Reads a copy of bytes in memory. `name` is used in messages.
  [[nodiscard]] static Object bytes(std::string name, std::span<const std::byte> content);

  [[nodiscard]] const std::string& name() const noexcept;
  [[nodiscard]] ObjectFormat format() const noexcept;
  [[nodiscard]] std::span<const std::byte> data() const noexcept;
  [[nodiscard]] const std::vector<std::string>& warnings() const noexcept;
  [[nodiscard]] const Origin& origin() const noexcept;

private:
  friend struct detail::Access;
  explicit Object(std::shared_ptr<const detail::ObjectState> state) noexcept;

  std::shared_ptr<const detail::ObjectState> state_;
};

}  // namespace cukload
