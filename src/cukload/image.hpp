#pragma once

#include <cukload/costs.hpp>
#include <cukload/export.hpp>
#include <cukload/origin.hpp>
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
struct ImageState;
struct Access;
}  // namespace detail

enum class ImageFormat { ptx, cubin, fatbin };

/// "ptx", "cubin" or "fatbin".
[[nodiscard]] CUKLOAD_API std::string_view to_string(ImageFormat format) noexcept;

/// One loadable module: validated, immutable bytes, and what they hold. Copies share the bytes.
///
/// Nothing here needs a GPU or a driver. References and spans last as long as any copy of the image.
class CUKLOAD_API Image {
public:
  /// Reads PTX, a cubin or a fatbin, told apart by content. For source, see `compile`.
  [[nodiscard]] static Image file(const std::filesystem::path& path);
  /// Reads a copy of bytes in memory. `name` is used in messages.
  [[nodiscard]] static Image bytes(std::string name, std::span<const std::byte> content);
  /// Reads a copy of PTX in a string.
  [[nodiscard]] static Image text(std::string name, std::string_view content);

  [[nodiscard]] const std::string& name() const noexcept;
  [[nodiscard]] ImageFormat format() const noexcept;
  /// The file's content. For PTX a NUL follows it in memory, as the driver requires.
  [[nodiscard]] std::span<const std::byte> data() const noexcept;
  /// "sm_90a", "compute_75" and the like: a single target, or a target for each loadable member of a fatbin.
  [[nodiscard]] const std::vector<std::string>& targets() const noexcept;

  /// A fatbin lists a kernel or global once for each of its targets.
  [[nodiscard]] const std::vector<KernelInfo>& kernels() const noexcept;
  [[nodiscard]] const std::vector<GlobalInfo>& globals() const noexcept;

  /// Finds a kernel by the name that a person would type: `plain`, `geo::nested` or `nested`, `twin(int*)`,
  /// `fill<int,7>`, or its symbol. A miss or an ambiguity throws, listing the candidates. In a fatbin, the entry for
  /// the first target is returned.
  [[nodiscard]] const KernelInfo& kernel(std::string_view name) const;
  [[nodiscard]] const GlobalInfo& global(std::string_view name) const;

  /// The cubin or PTX that a GPU of architecture `gpu` ("sm_90") should load: the best member of a
  /// fatbin, or else this image. Throws `wrong_target`, listing the targets held, if none runs there.
  [[nodiscard]] Image select(std::string_view gpu) const;

  /// The compiler's and linker's warnings, one diagnostic in each string, and any warnings about the cache.
  [[nodiscard]] const std::vector<std::string>& warnings() const noexcept;
  [[nodiscard]] const Origin& origin() const noexcept;
  /// The costs of reading or compiling the image.
  [[nodiscard]] const Costs& costs() const noexcept;

private:
  friend struct detail::Access;
  explicit Image(std::shared_ptr<const detail::ImageState> state) noexcept;

  std::shared_ptr<const detail::ImageState> state_;
};

}  // namespace cukload
