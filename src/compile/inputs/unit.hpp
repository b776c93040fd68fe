#pragma once

#include <cukload/compile.hpp>

#include "compile/flags/settings.hpp"
#include "compile/inputs/input_state.hpp"
#include "compile/link/linker.hpp"
#include "source/snapshot.hpp"
#include "source/source_tree.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

class CompilerState;
struct Embedding;

/// One input of a build, with all of its files read into memory. Later steps never read those files again.
class Unit {
public:
  /// The headers are read through `files`, or else through the compiler's own.
  Unit(const Input& input, const CompileOptions& options, CompilerState& compiler, HeaderFiles* files = nullptr);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  /// Exactly one of these three is not null.
  [[nodiscard]] const SourceTree* tree() const noexcept { return tree_ ? &*tree_ : nullptr; }
  [[nodiscard]] const Image* image() const noexcept;
  [[nodiscard]] const Object* object() const noexcept;

  /// Null unless the input is a source that was embedded in the program.
  [[nodiscard]] const Embedding* embedding() const noexcept;
  /// The headers of libraries that were embedded with the source.
  [[nodiscard]] std::span<const NamedText> library_headers() const noexcept;

  /// The options for this unit: `given`, on top of any options that the source was embedded with.
  [[nodiscard]] CompileOptions own_options(CompileOptions given) const;

  /// The settings from this unit's options, and from the environment at the time that the unit was read.
  [[nodiscard]] const CompileSettings& settings() const noexcept { return settings_; }

  /// Only for an image or an object.
  [[nodiscard]] std::string_view bytes() const noexcept;
  [[nodiscard]] ObjectFormat format() const noexcept;

  /// Why NVRTC has to read the source's headers from disk itself; empty if it doesn't.
  [[nodiscard]] const std::string& untracked_because() const noexcept { return untracked_because_; }
  /// The user's files that the unit was read from.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const noexcept { return files_; }
  [[nodiscard]] const Costs& costs() const noexcept { return costs_; }

private:
  void scan(const Source& source, const CompileOptions& options, const Toolkit& toolkit, HeaderFiles& files);

  Input input_;
  CompileSettings settings_;
  std::string name_;
  std::optional<SourceTree> tree_;
  std::string untracked_because_;
  std::vector<std::filesystem::path> files_;
  Costs costs_;
};

/// The input, followed by the inputs in `options.link`.
[[nodiscard]] std::vector<Unit> read_units(const Input& input, const CompileOptions& options, CompilerState& compiler,
                                           HeaderFiles* files = nullptr);

}  // namespace cukload::detail
