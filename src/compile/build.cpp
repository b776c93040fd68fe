// A build's cache lookup, and its result. The steps after a miss are in build_steps.cpp.

#include "compile/build.hpp"

#include "compile/build_key.hpp"
#include "compile/flags/output_flags.hpp"
#include "support/access.hpp"
#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

std::vector<std::string> paths_of(std::span<const Unit> units) {
  std::vector<std::string> paths;
  for (const Unit& unit : units) {
    if (unit.tree() == nullptr) continue;
    for (const SourceFile& file : unit.tree()->files) paths.push_back(file.label);
  }
  return paths;
}

/// Replaces each old path with the new one, wherever a word in a diagnostic begins with "path:".
void relocate(std::string& text, const std::vector<std::string>& before, const std::vector<std::string>& now) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at > 0 && !is_space(text[at - 1])) continue;
    const std::string_view rest = std::string_view(text).substr(at);
    const auto named = std::ranges::find_if(before, [&](const std::string& path) {
      return rest.starts_with(path) && rest.substr(path.size()).starts_with(':');
    });
    if (named == before.end()) continue;
    const std::string& path = now[static_cast<std::size_t>(named - before.begin())];
    text.replace(at, named->size(), path);
    at += path.size();
  }
}

void relocate(Artifact& artifact, const std::vector<std::string>& paths) {
  if (artifact.paths == paths) return;
  for (auto* texts : {&artifact.warnings, &artifact.notes}) {
    for (std::string& text : *texts) relocate(text, artifact.paths, paths);
  }
  relocate(artifact.compiler_reason, artifact.paths, paths);
}

struct CachePayload {
  Artifact& artifact;
  Dependencies& dependencies;

  static auto fields(auto& self) { return std::tie(self.artifact, self.dependencies); }
};

}  // namespace

Build::Build(CompilerState& compiler, std::vector<Unit> units, CompileOptions options, Dispatcher::Place place,
             const Stop& stop)
    : compiler_(compiler), options_(std::move(options)), place_(place), stop_(stop), units_(std::move(units)) {
  for (const Unit& unit : units_) add_costs(costs_, unit.costs());
  apply_output_flags(options_);
  if (!options_.targets.empty()) return;
  for (const GeneratedCode& generated : units_.front().settings().generated) {
    std::string target = to_string(generated.code);
    if (std::ranges::count(options_.targets, target) == 0) options_.targets.push_back(std::move(target));
  }
}

void Build::keep_compiled_texts(std::vector<std::string>& texts) {
  texts.assign(units_.size(), "");
  compiled_texts_ = &texts;
}

/// The input image, if it needs no compiling or linking. Otherwise null.
const Image* Build::finished_input() const {
  const Image* image = units_.front().image();
  if (image == nullptr || units_.size() > 1) return nullptr;
  if (options_.format) return image->format() == *options_.format && options_.targets.size() <= 1 ? image : nullptr;
  const bool wants_ptx = options_.targets.size() == 1 && parse_target(options_.targets.front()).is_ptx;
  return image->format() != ImageFormat::ptx || wants_ptx ? image : nullptr;
}

std::string Build::targets_asked() const {
  if (!options_.targets.empty()) return join(options_.targets, ",");
  return fmt::format("an {} GPU", options_.gpu.empty() ? default_gpu : options_.gpu);
}

std::string Build::image_kind() const { return std::string(options_.format ? to_string(*options_.format) : "image"); }

Build::Outcome Build::find_or_make(std::span<const Unit> units, const CompileOptions& options, std::string_view kind,
                                   std::string_view target, const Make& make) {
  Outcome outcome;
  Cache* cache = compiled_texts_ == nullptr ? compiler_.cache() : nullptr;
  if (cache != nullptr) outcome.cache_reason = why_uncacheable(units);
  if (cache == nullptr || !outcome.cache_reason.empty()) {
    if (make) outcome.artifact = make();
    return outcome;
  }

  PhaseTimer timer(Phase::cache);
  const CacheKey key = build_key(units, options, kind, target, compiler_.toolkit_identity());
  const std::vector<std::string> paths = paths_of(units);
  Artifact& artifact = outcome.artifact;
  const CompileSettings& settings = units.front().settings();
  Dependencies dependencies;
  CachePayload contents{.artifact = artifact, .dependencies = dependencies};
  std::string_view stale_reason;
  const auto accept = [&](std::string_view payload) {
    if (!unpack(payload, contents) || artifact.paths.size() != paths.size()) return false;
    const bool has_moved = artifact.holds_paths && artifact.paths != paths;
    stale_reason =
        has_moved ? "it has moved, and its code names its path" : dependencies.why_stale(compiler_.toolkit(), settings);
    return stale_reason.empty();
  };
  outcome.cache = CacheUse::hit;
  if (cache->find(key, accept) == nullptr) {
    if (!make) return {};
    if (compiler_.options().explain_misses) {
      outcome.cache_reason = stale_reason.empty() ? cache->why_missed(key) : std::string(stale_reason);
    }
    static_cast<void>(cache->make_once(key, accept, stop_, [&] {
      add_cost(costs_, timer.stop());
      outcome.cache = CacheUse::miss;
      // A linked part records only its own dependencies. The whole image records those of all its parts.
      dependencies = std::exchange(dependencies_, {});
      artifact = make();
      std::swap(dependencies, dependencies_);
      dependencies.set_folders(settings);
      artifact.paths = paths;
      artifact.holds_paths =
          std::ranges::any_of(paths, [&](const std::string& path) { return contains(artifact.bytes, path); });
      timer = PhaseTimer(Phase::cache);
      return pack(contents);
    }));
  }
  if (outcome.cache == CacheUse::hit) {
    outcome.cache_reason.clear();
    relocate(artifact, paths);
  }
  if (kind == part_kind) dependencies_.add(dependencies);
  add_cost(costs_, timer.stop());
  return outcome;
}

Origin Build::origin_of(Outcome& outcome) {
  Origin origin{.compiler = outcome.artifact.compiler,
                .target = outcome.artifact.target,
                .cache = outcome.cache,
                .cache_reason = outcome.cache_reason,
                .notes = outcome.artifact.notes,
                .dialect = outcome.artifact.dialect,
                .compiler_reason = outcome.artifact.compiler_reason};
  for (const Unit& unit : units_) {
    origin.files.insert(origin.files.end(), unit.files().begin(), unit.files().end());
    if (unit.tree() != nullptr) continue;
    const Origin& own = unit.image() != nullptr ? unit.image()->origin() : unit.object()->origin();
    if (origin.compiler.empty()) {
      origin.compiler = own.compiler;
      origin.dialect = own.dialect;
      origin.compiler_reason = own.compiler_reason;
    }
    origin.notes.insert(origin.notes.end(), own.notes.begin(), own.notes.end());
  }
  if (Cache* cache = compiler_.cache()) {
    if (auto warning = cache->take_warning()) outcome.artifact.warnings.push_back(std::move(*warning));
  }
  return origin;
}

Image Build::finish(Outcome outcome) {
  ImageState image = read_image(units_.front().name(), std::move(outcome.artifact.bytes));
  for (const Unit& unit : units_) {
    if (unit.image() != nullptr) annotate(image, *Access::state(*unit.image()));
    if (unit.object() == nullptr) continue;
    for (const SourceFacts& facts : Access::state(*unit.object())->facts) annotate(image, facts);
  }
  for (const SourceFacts& facts : outcome.artifact.facts) annotate(image, facts);
  image.origin = origin_of(outcome);
  image.warnings.insert(image.warnings.end(), outcome.artifact.warnings.begin(), outcome.artifact.warnings.end());
  image.costs = costs_;
  return make_image(std::move(image));
}

Image Build::image() {
  if (const Image* finished = finished_input()) return *finished;
  try {
    return finish(
        find_or_make(units_, options_, image_kind(), targets_asked(), [this] { return make_image_artifact(); }));
  } catch (const Error& error) {
    // Fall back on the driver's PTX assembler, which needs no toolkit and may know a newer GPU or PTX version.
    const bool driver_may =
        error.code() == ErrorCode::unavailable || (error.code() == ErrorCode::wrong_target && !options_.gpu.empty());
    const bool is_lone_ptx =
        units_.size() == 1 && units_.front().image() != nullptr && units_.front().format() == ObjectFormat::ptx;
    if (!driver_may || !is_lone_ptx || options_.format || !options_.targets.empty()) throw;
    return *units_.front().image();
  }
}

std::optional<Image> Build::find() {
  if (const Image* finished = finished_input()) return *finished;
  Outcome outcome = find_or_make(units_, options_, image_kind(), targets_asked(), nullptr);
  if (outcome.cache != CacheUse::hit) return std::nullopt;
  return finish(std::move(outcome));
}

Object Build::object() {
  const Unit& unit = units_.front();
  if (units_.size() > 1 || options_.targets.size() > 1 || options_.format == ImageFormat::fatbin) {
    fail(ErrorCode::bad_option, "can't make an object of {}: that takes one source and one target", unit.name());
  }
  const auto make = [&] {
    return make_for_each_target([&](const Target& target) { return compile_unit(unit, options_, target, true); });
  };
  Outcome outcome = find_or_make(units_, options_, "object " + image_kind(), targets_asked(), make);
  ObjectState object{.name = unit.name(), .origin = origin_of(outcome), .costs = costs_};
  object.bytes = std::move(outcome.artifact.bytes);
  object.format = read_object(object.name, object.bytes);
  object.facts = std::move(outcome.artifact.facts);
  object.warnings = std::move(outcome.artifact.warnings);
  return make_object(std::move(object));
}

}  // namespace cukload::detail
