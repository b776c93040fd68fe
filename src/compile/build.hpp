#pragma once

#include <cukload/compile.hpp>

#include "compile/artifact.hpp"
#include "compile/compiler_state.hpp"
#include "compile/dependencies.hpp"
#include "compile/inputs/unit.hpp"
#include "image/target.hpp"
#include "support/stop.hpp"

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace cukload::detail {

/// One call of a compiler: from inputs, through the cache, to an image or object.
class Build {
public:
  /// Every reference must outlive the build.
  Build(CompilerState& compiler, std::vector<Unit> units, CompileOptions options, Dispatcher::Place place,
        const Stop& stop);

  [[nodiscard]] Image image();
  [[nodiscard]] std::optional<Image> find();
  [[nodiscard]] Object object();

  /// Bypasses the cache, and stores in `texts` the last text that a compiler was given for each input, even if the
  /// compile fails.
  void keep_compiled_texts(std::vector<std::string>& texts);

private:
  /// An artifact, and whether it came from the cache.
  struct Outcome {
    Artifact artifact{};
    CacheUse cache = CacheUse::off;
    std::string cache_reason{};
  };
  /// The output kind of a source that is compiled as one part of a link.
  static constexpr std::string_view part_kind = "part";
  using Make = std::function<Artifact()>;

  [[nodiscard]] const Image* finished_input() const;
  [[nodiscard]] std::string targets_asked() const;
  [[nodiscard]] std::string image_kind() const;
  /// Looks in the cache, and calls `make` on a miss. Without a `make`, only a hit has an artifact.
  [[nodiscard]] Outcome find_or_make(std::span<const Unit> units, const CompileOptions& options, std::string_view kind,
                                     std::string_view target, const Make& make);
  [[nodiscard]] Image finish(Outcome outcome);
  [[nodiscard]] Origin origin_of(Outcome& outcome);

  [[nodiscard]] Artifact make_image_artifact();
  [[nodiscard]] Artifact make_for_each_target(const std::function<Artifact(const Target&)>& make);
  [[nodiscard]] Artifact make_for(const Target& target);
  [[nodiscard]] Artifact link_for(const Target& target);
  [[nodiscard]] Artifact compile_unit(const Unit& unit, const CompileOptions& options, const Target& target,
                                      bool relocatable);
  [[nodiscard]] NvrtcResult run_nvrtc(NvrtcJob& job);
  [[nodiscard]] Target automatic_target();

  CompilerState& compiler_;
  CompileOptions options_;
  Dispatcher::Place place_;
  const Stop& stop_;
  std::vector<Unit> units_;
  Costs costs_;
  Dependencies dependencies_;  // Those of the artifact that is being made.
  std::vector<std::string>* compiled_texts_ = nullptr;
  std::optional<double> compile_start_ms_;
};

}  // namespace cukload::detail
