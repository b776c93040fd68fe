#pragma once

#include <cukload/export.hpp>
#include <cukload/image.hpp>
#include <cukload/signature.hpp>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload {

namespace detail {
class BinaryState;
struct Access;
}  // namespace detail

/// New values of these three enums are only ever appended.
enum class BinaryFormat { ptx, cubin, fatbin, host_object, archive, shared_library, executable };
enum class MemberKind { ptx, cubin, lto_ir, other };
enum class Compression { none, lz4, zstd, other };

/// Each gives the enumerator's own spelling.
[[nodiscard]] CUKLOAD_API std::string_view to_string(BinaryFormat format) noexcept;
[[nodiscard]] CUKLOAD_API std::string_view to_string(MemberKind kind) noexcept;
[[nodiscard]] CUKLOAD_API std::string_view to_string(Compression compression) noexcept;

/// One piece of GPU code for one target, as its header describes it. Fields are only ever appended.
struct MemberInfo {
  std::size_t module = 0;  ///< The index of the member's fatbin. A module's members are the builds of one source.
  std::string origin{};    ///< The object's name in an archive, or the source's name if recorded. Often empty.
  MemberKind kind = MemberKind::cubin;
  std::string target{};   ///< "sm_90a" or "compute_75".
  std::string version{};  ///< The version of the member's format: "9.0" for PTX.
  Compression compression = Compression::none;
  std::size_t offset = 0;  ///< The member's offset in the file.
  std::size_t stored_bytes = 0;
  std::size_t bytes = 0;  ///< The decompressed size.
};

/// What one member holds.
struct MemberContents {
  std::vector<KernelInfo> kernels{};
  std::vector<GlobalInfo> globals{};
  bool relocatable = false;  ///< The member must be linked before loading, which can change its resources.
};

/// Any file with GPU code in it: PTX, a cubin, a fatbin, or an object, archive, shared library or program that holds
/// fatbins. The file is mapped, and a member is decompressed and read only when it is asked for, so a large library
/// takes little memory. Copies share the file, and any thread may use them. No GPU is needed.
class CUKLOAD_API Binary {
public:
  /// Opens a file, which must not be changed in place while any copy of the `Binary` exists.
  [[nodiscard]] static Binary file(const std::filesystem::path& path);
  /// Reads a copy of bytes in memory. `name` is used in messages.
  [[nodiscard]] static Binary bytes(std::string name, std::span<const std::byte> content);

  [[nodiscard]] const std::string& name() const noexcept;
  [[nodiscard]] BinaryFormat format() const noexcept;
  [[nodiscard]] std::size_t module_count() const noexcept;
  /// The members, in the file's order. A bare PTX or cubin file has one member.
  [[nodiscard]] const std::vector<MemberInfo>& members() const noexcept;

  /// A member's kernels and globals. They are read anew at each call. LTO-IR and unknown kinds list none.
  [[nodiscard]] MemberContents contents(std::size_t member) const;
  /// A member's bytes, decompressed, as a file of its kind would hold them.
  [[nodiscard]] std::vector<std::byte> extract(std::size_t member) const;
  /// A cubin or PTX member, ready to load or to list. Throws `bad_image` for a member that must be linked first.
  [[nodiscard]] Image image(std::size_t member) const;

  /// The member that a GPU of architecture `gpu` should load to run `kernel`, which is named as for `Image::kernel`.
  /// With no `gpu`, returns the kernel's first member. Throws `not_found`, `ambiguous` or `wrong_target`.
  [[nodiscard]] Image image_with(std::string_view kernel, std::string_view gpu = {}) const;

private:
  friend struct detail::Access;
  explicit Binary(std::shared_ptr<const detail::BinaryState> state) noexcept;

  std::shared_ptr<const detail::BinaryState> state_;
};

}  // namespace cukload
