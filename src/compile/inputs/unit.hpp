#pragma once

#include <cukload/compile.hpp>

#include "compile/flags/settings.hpp"
#include "compile/inputs/input_state.hpp"
#include "compile/link/linker.hpp"
#include "source/source_tree.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

class CompilerState;
struct Embedding;

/// One input of a build, with every file that it involves read. Nothing after this looks at them again.
class Unit {
public:
  Unit(const Input& input, const CompileOptions& options, CompilerState& compiler);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  /// Exactly one of these three is not null.
  [[nodiscard]] const SourceTree* tree() const noexcept { return tree_ ? &*tree_ : nullptr; }
  [[nodiscard]] const Image* image() const noexcept;
  [[nodiscard]] const Object* object() const noexcept;

  /// Null unless it is a source that was built into the program.
  [[nodiscard]] const Embedding* embedding() const noexcept;
  /// The options to compile it with: `given`, on top of those that it was embedded with.
  [[nodiscard]] CompileOptions own_options(CompileOptions given) const;

  /// What those options, and the environment as it was when the unit was read, come to.
  [[nodiscard]] const CompileSettings& settings() const noexcept { return settings_; }

  /// Of an image or an object.
  [[nodiscard]] std::string_view bytes() const noexcept;
  [[nodiscard]] ObjectFormat format() const noexcept;

  /// Why NVRTC has to read the source's headers from disk itself; empty if it doesn't.
  [[nodiscard]] const std::string& untracked_because() const noexcept { return untracked_because_; }
  /// The user's files that it was read from.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const noexcept { return files_; }
  [[nodiscard]] const Costs& costs() const noexcept { return costs_; }

private:
  void scan(const Source& source, const CompileOptions& options, CompilerState& compiler);

  Input input_;
  CompileSettings settings_;
  std::string name_;
  std::optional<SourceTree> tree_;
  std::string untracked_because_;
  std::vector<std::filesystem::path> files_;
  Costs costs_;
};

/// The input, then all that is to be linked to it.
[[nodiscard]] std::vector<Unit> read_units(const Input& input, const CompileOptions& options, CompilerState& compiler);

}  // namespace cukload::detail
