#pragma once

#include "source/declarations.hpp"
#include "source/host/host_environment.hpp"
#include "source/host_code/rewrite.hpp"
#include "source/host_code/selection.hpp"
#include "source/launches/host_launches.hpp"
#include "source/preprocess/preprocessed.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::detail {

/// The device code of a file that was written for nvcc, as text that NVRTC can compile.
///
/// What device code needs is judged by names, so the first text may hold host code that only seemed needed.
/// `retreat` takes that out, going by the compiler's errors.
class DeviceSource {
public:
  struct Text {
    std::vector<NamedText> files{};  ///< The source, then the user's headers.
    std::string prelude{};
    std::vector<NamedText> stand_ins{};
    std::vector<std::string> outside_headers{};
  };

  /// The tree must outlive it. `instances` are the template kernels that the user names.
  DeviceSource(const SourceTree& tree, HostEnvironment host, std::span<const std::string> defines,
               std::vector<std::string> instances);

  /// With `headers_on_disk`, the includes of the user's headers are left as they are.
  [[nodiscard]] Text text(bool headers_on_disk) const;

  /// Sets aside what errors lie in, if the file can be right without it. False if that changes nothing.
  bool omit_failing_code(std::span<const std::string> errors);
  /// Makes const variables constexpr, if an error calls for that. False if that changes nothing.
  bool fold_constants(std::span<const std::string> errors);
  /// Gives up on instantiating what host code launches. False if that changes nothing.
  bool abandon_launches();

  /// Whether an error lies in text that only seemed needed, or that cukload wrote.
  [[nodiscard]] bool is_incidental(std::string_view error) const;
  /// Whether an error of nvcc's lies in none of the code that is kept.
  [[nodiscard]] bool is_outside_device_code(std::string_view error) const;
  /// Whether a warning is only a result of setting host code aside.
  [[nodiscard]] bool is_spurious(std::string_view warning) const;
  /// Adds what the compiler couldn't know to its errors: that a name is host code's, or that a header is missing.
  [[nodiscard]] std::vector<std::string> explained(std::vector<std::string> errors) const;

  [[nodiscard]] const Declarations& declarations() const noexcept { return declarations_; }
  [[nodiscard]] const HostEnvironment& host() const noexcept { return host_; }
  [[nodiscard]] std::vector<std::string> notes() const;
  /// Why the text isn't the user's own: "it has host code". Empty if it is.
  [[nodiscard]] std::string why_edited() const;
  /// Errors, each at its line, for what NVRTC isn't known to treat as nvcc does.
  [[nodiscard]] std::vector<std::string> differences(bool headers_on_disk) const;
  /// An error for each header that isn't found, and that may not be left out.
  [[nodiscard]] std::vector<std::string> missing_headers() const;
  /// Whether anything in it may rest on a real header's macros.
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
  std::vector<Difference> omissions_;  // Those that retreating has brought.
};

}  // namespace cukload::detail
