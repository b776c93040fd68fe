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
  };

  /// The tree must outlive it. `instances` are the template kernels that the user names.
  DeviceSource(const SourceTree& tree, HostEnvironment host, std::span<const std::string> defines,
               std::vector<std::string> instances);

  /// With `headers_on_disk`, the includes of the user's headers are left as they are.
  [[nodiscard]] Text text(bool headers_on_disk) const;

  /// Sets aside what errors lie in, if the file can be right without it. False if that changes nothing.
  bool retreat(std::span<const std::string> errors);
  /// Makes const variables constexpr, if an error calls for that. False if that changes nothing.
  bool fold_constants(std::span<const std::string> errors);
  /// Gives up on instantiating what host code launches. False if that changes nothing.
  bool abandon_launches();

  /// Whether an error lies in text that only seemed needed, or that cukload wrote.
  [[nodiscard]] bool is_incidental(std::string_view error) const;
  /// Whether a warning is only a result of setting host code aside.
  [[nodiscard]] bool is_spurious(std::string_view warning) const;
  /// Adds what the compiler couldn't know to its errors: that a name is host code's, or that a header is missing.
  [[nodiscard]] std::vector<std::string> explained(std::vector<std::string> errors,
                                                   std::span<const std::filesystem::path> toolkit_dirs) const;

  [[nodiscard]] const Declarations& declarations() const noexcept { return declarations_; }
  [[nodiscard]] const HostEnvironment& host() const noexcept { return host_; }
  [[nodiscard]] std::vector<std::string> notes() const;
  /// Warnings, each at its line, that nvcc may give another result.
  [[nodiscard]] std::vector<std::string> risks() const;

private:
  void choose();
  [[nodiscard]] std::vector<const Item*> culprits(std::string_view error) const;
  [[nodiscard]] bool is_typo(std::string_view undefined) const;
  [[nodiscard]] std::vector<const Item*> items_at(std::string_view diagnostic) const;
  [[nodiscard]] std::vector<const Item*> items_on_line(std::string_view file, std::uint32_t line) const;
  [[nodiscard]] const Site& site_of(const Entity& entity) const {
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
  std::vector<std::string> omissions_;  // Risks that retreating has brought.
};

}  // namespace cukload::detail
