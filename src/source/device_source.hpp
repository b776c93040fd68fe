#pragma once

#include "source/declarations.hpp"
#include "source/host_code/rewrite.hpp"
#include "source/host_code/selection.hpp"
#include "source/host_headers/host_environment.hpp"
#include "source/launches/host_launches.hpp"
#include "source/preprocess/preprocessed.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::detail {

/// The device code of a file that was written for nvcc, as text that NVRTC can compile.
///
/// Dependencies are found by name, so the first text may contain host code that only seems to be needed.
/// `omit_failing_code` removes such code, guided by the compiler's errors.
class DeviceSource {
public:
  struct Text {
    std::vector<NamedText> files{};  ///< The source, then the user's headers.
    std::string prelude{};
    std::vector<NamedText> stand_ins{};
    std::vector<std::string> outside_headers{};
  };

  /// The tree must outlive this object. `instances` are the template instances that the user asked for.
  DeviceSource(const SourceTree& tree, HostEnvironment host, std::span<const std::string> defines,
               std::vector<std::string> instances);

  /// With `headers_on_disk`, the includes of the user's headers are left as they are.
  [[nodiscard]] Text text(bool headers_on_disk) const;

  /// Leaves out the declarations that contain the errors, if device code can do without them. False if nothing changed.
  bool omit_failing_code(std::span<const std::string> errors);
  /// Makes const variables constexpr, if an error shows the need. False if nothing changed.
  bool fold_constants(std::span<const std::string> errors);
  /// Stops instantiating the template kernels that host code launches. False if nothing changed.
  bool abandon_launches();

  /// Whether an error is in code that device code doesn't need, or in code that cukload generated.
  [[nodiscard]] bool is_incidental(std::string_view error) const;
  /// Whether an error from nvcc is outside the device code and everything that device code uses.
  [[nodiscard]] bool is_outside_device_code(std::string_view error) const;
  /// Whether a warning is only a result of setting host code aside.
  [[nodiscard]] bool is_spurious(std::string_view warning) const;
  /// Adds explanations to the compiler's errors: that a name belongs to host code, or that a header is missing.
  [[nodiscard]] std::vector<std::string> explained(std::vector<std::string> errors) const;

  [[nodiscard]] const Declarations& declarations() const noexcept { return declarations_; }
  [[nodiscard]] const HostEnvironment& host() const noexcept { return host_; }
  [[nodiscard]] std::vector<std::string> notes() const;
  /// Why the text had to be edited, such as "it has host code". Empty if the text is unchanged.
  [[nodiscard]] std::string why_edited() const;
  /// An error for each construct that NVRTC isn't known to treat as nvcc does.
  [[nodiscard]] std::vector<std::string> differences(bool headers_on_disk) const;
  /// An error for each header that isn't found, and that may not be left out.
  [[nodiscard]] std::vector<std::string> missing_headers() const;
  /// Whether the macros in the toolkit's or system's headers could affect this source.
  [[nodiscard]] bool may_rest_on_headers() const noexcept { return !text_.includes.empty(); }

private:
  void choose();
  [[nodiscard]] std::vector<const SelectionItem*> items_to_omit(std::string_view error) const;
  [[nodiscard]] std::string why_not_found(const OutsideInclude& include) const;
  [[nodiscard]] bool is_typo(std::string_view undefined) const;
  [[nodiscard]] std::vector<const SelectionItem*> items_at(std::string_view diagnostic) const;
  [[nodiscard]] std::vector<const SelectionItem*> items_on_line(std::string_view file, std::uint32_t line) const;
  [[nodiscard]] const SourceRange& site_of(const Entity& entity) const {
    return text_.sites[text_.tokens[entity.tokens.begin].site];
  }

  const SourceTree& tree_;
  HostEnvironment host_;
  std::vector<std::string> instances_;
  Preprocessed text_;
  std::vector<Entity> entities_;
  Declarations declarations_;
  Selection selection_;
  HostLaunches launches_;
  Rewrite rewritten_;
  // Declarations that `omit_failing_code` left out, and that device code might have used.
  std::vector<Difference> omissions_;
};

}  // namespace cukload::detail
