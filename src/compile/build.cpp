// A build's dealings with the cache, and its result. What it does on a miss is in build_steps.cpp.

#include "compile/build.hpp"

#include "compile/build_key.hpp"
#include "support/access.hpp"
#include "support/archive.hpp"
#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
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

/// Makes each "path:" at the start of a word name the file as it is named now.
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

void relocate(Product& product, const std::vector<std::string>& paths) {
  if (product.paths == paths) return;
  for (auto* texts : {&product.warnings, &product.notes}) {
    for (std::string& text : *texts) relocate(text, product.paths, paths);
  }
  relocate(product.compiler_reason, product.paths, paths);
}

/// What the cache holds.
struct Entry {
  Product& product;
  Dependencies& dependencies;

  static auto fields(auto& self) { return std::tie(self.product, self.dependencies); }
};

}  // namespace

Build::Build(CompilerState& compiler, std::vector<Unit> units, CompileOptions options, Engine::Place place,
             const Stop& stop)
    : compiler_(compiler), options_(std::move(options)), place_(place), stop_(stop), units_(std::move(units)) {
  for (const Unit& unit : units_) add_costs(costs_, unit.costs());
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

/// The input, if it already is what was asked for.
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

Build::Obtained Build::obtain(std::span<const Unit> units, const CompileOptions& options, std::string_view kind,
                              std::string_view target, const Make& make) {
  Obtained obtained;
  Cache* cache = compiled_texts_ == nullptr ? compiler_.cache() : nullptr;
  if (cache != nullptr) obtained.cache_reason = why_uncacheable(units);
  if (cache == nullptr || !obtained.cache_reason.empty()) {
    if (make) obtained.product = make();
    return obtained;
  }

  PhaseTimer timer(Phase::cache);
  const CacheKey key = build_key(units, options, kind, target, compiler_.toolkit_identity());
  const std::vector<std::string> paths = paths_of(units);
  Product& product = obtained.product;
  const CompileSettings& settings = units.front().settings();
  Dependencies dependencies;
  Entry entry{.product = product, .dependencies = dependencies};
  std::string_view refusal;
  const auto accept = [&](std::string_view payload) {
    if (!unpack(payload, entry) || product.paths.size() != paths.size()) return false;
    const bool has_moved = product.holds_paths && product.paths != paths;
    refusal =
        has_moved ? "it has moved, and its code names its path" : dependencies.why_stale(compiler_.toolkit(), settings);
    return refusal.empty();
  };
  obtained.cache = CacheUse::hit;
  if (cache->find(key, accept) == nullptr) {
    if (!make) return {};
    if (compiler_.options().explain_misses) {
      obtained.cache_reason = refusal.empty() ? cache->why_missed(key) : std::string(refusal);
    }
    static_cast<void>(cache->make_once(key, accept, stop_, [&] {
      add_cost(costs_, timer.stop());
      obtained.cache = CacheUse::miss;
      // A part depends only on what went into it, and the whole on all of its parts.
      dependencies = std::exchange(dependencies_, {});
      product = make();
      std::swap(dependencies, dependencies_);
      dependencies.set_folders(settings);
      product.paths = paths;
      product.holds_paths =
          std::ranges::any_of(paths, [&](const std::string& path) { return contains(product.bytes, path); });
      timer = PhaseTimer(Phase::cache);
      return pack(entry);
    }));
  }
  if (obtained.cache == CacheUse::hit) {
    obtained.cache_reason.clear();
    relocate(product, paths);
  }
  if (kind == part_kind) dependencies_.add(dependencies);
  add_cost(costs_, timer.stop());
  return obtained;
}

Origin Build::origin_of(Obtained& obtained) {
  Origin origin{.compiler = obtained.product.compiler,
                .target = obtained.product.target,
                .cache = obtained.cache,
                .cache_reason = obtained.cache_reason,
                .notes = obtained.product.notes,
                .dialect = obtained.product.dialect,
                .compiler_reason = obtained.product.compiler_reason};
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
    if (auto warning = cache->take_warning()) obtained.product.warnings.push_back(std::move(*warning));
  }
  return origin;
}

Image Build::finish(Obtained obtained) {
  ImageState image = read_image(units_.front().name(), std::move(obtained.product.bytes));
  for (const Unit& unit : units_) {
    if (unit.image() != nullptr) annotate(image, *Access::state(*unit.image()));
    if (unit.object() == nullptr) continue;
    for (const SourceFacts& facts : Access::state(*unit.object())->facts) annotate(image, facts);
  }
  for (const SourceFacts& facts : obtained.product.facts) annotate(image, facts);
  image.origin = origin_of(obtained);
  image.warnings.insert(image.warnings.end(), obtained.product.warnings.begin(), obtained.product.warnings.end());
  image.costs = costs_;
  return make_image(std::move(image));
}

Image Build::image() {
  if (const Image* finished = finished_input()) return *finished;
  try {
    return finish(obtain(units_, options_, image_kind(), targets_asked(), [this] { return make_image_product(); }));
  } catch (const Error& error) {
    // The driver assembles PTX too. It needs no toolkit, and may know a newer GPU or a newer PTX.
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
  Obtained obtained = obtain(units_, options_, image_kind(), targets_asked(), nullptr);
  if (obtained.cache != CacheUse::hit) return std::nullopt;
  return finish(std::move(obtained));
}

Object Build::object() {
  const Unit& unit = units_.front();
  if (units_.size() > 1 || options_.targets.size() > 1 || options_.format == ImageFormat::fatbin) {
    fail(ErrorCode::bad_option, "can't make an object of {}: that takes one source and one target", unit.name());
  }
  const auto make = [&] {
    return make_for_each_target([&](const Target& target) { return compile_unit(unit, options_, target, true); });
  };
  Obtained obtained = obtain(units_, options_, "object " + image_kind(), targets_asked(), make);
  ObjectState object{.name = unit.name(), .origin = origin_of(obtained), .costs = costs_};
  object.bytes = std::move(obtained.product.bytes);
  object.format = read_object(object.name, object.bytes);
  object.facts = std::move(obtained.product.facts);
  object.warnings = std::move(obtained.product.warnings);
  return make_object(std::move(object));
}

}  // namespace cukload::detail
