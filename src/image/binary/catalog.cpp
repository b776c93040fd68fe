#include "image/binary/catalog.hpp"

#include "image/binary/binary_state.hpp"
#include "image/binary/read_members.hpp"
#include "image/image_state.hpp"
#include "image/select.hpp"
#include "image/target.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

namespace cukload::detail {
namespace {

int gpu_number(std::string_view gpu) { return gpu.empty() ? 0 : parse_target(gpu).number; }

/// The members of a module that can be read.
struct ReadableMembers {
  std::vector<std::size_t> members{};
  std::vector<std::string> targets{};
};

ReadableMembers readable_members(const Binary& binary, std::size_t module) {
  const std::vector<MemberInfo>& members = binary.members();
  ReadableMembers readable;
  for (const MemberInfo& info : std::ranges::equal_range(members, module, {}, &MemberInfo::module)) {
    const auto member = static_cast<std::size_t>(&info - members.data());
    if (!is_readable(Access::state(binary)->stored(member)) || !try_parse_target(info.target)) continue;
    readable.members.push_back(member);
    readable.targets.push_back(info.target);
  }
  return readable;
}

std::optional<std::size_t> best_member(const ReadableMembers& readable, int gpu) {
  if (readable.members.empty()) return std::nullopt;
  const std::optional<std::size_t> best = gpu == 0 ? 0 : best_target(readable.targets, gpu);
  return best ? std::optional(readable.members[*best]) : std::nullopt;
}

[[noreturn]] void fail_wrong_target(const Binary& binary, std::string_view name,
                                    std::span<const MemberLocation> locations, int gpu) {
  std::vector<std::string> held;
  for (const MemberLocation& location : locations) {
    for (std::string& target : readable_members(binary, binary.members()[location.member].module).targets) {
      if (std::ranges::count(held, target) == 0) held.push_back(std::move(target));
    }
  }
  fail_no_target(name, held, gpu);
}

/// "twin" and 3 from "twin@3".
std::pair<std::string_view, std::optional<std::size_t>> split_module(std::string_view typed) {
  const std::size_t mark = typed.rfind('@');
  if (mark == std::string_view::npos) return {typed, std::nullopt};
  const auto module = whole_number<std::size_t>(typed.substr(mark + 1));
  return {module ? typed.substr(0, mark) : typed, module};
}

template <class Info>
class CatalogSearch {
public:
  CatalogSearch(const Binary& binary, const Catalog::SymbolList<Info>& list, const NameIndex& index)
      : binary_(binary), list_(list), index_(index) {}

  [[nodiscard]] FoundSymbol find(std::string_view typed, int gpu) const {
    const auto [name, module] = split_module(typed);
    const std::vector<std::size_t> found = positions(name, module);
    if (found.empty()) fail_miss(name, module);
    const MemberLocation& location = list_.locations[found.front()];
    const Info& info = list_.infos[found.front()];
    if (location.fitness == MemberFitness::wrong_target) {
      std::vector<MemberLocation> unfit;
      unfit.reserve(found.size());
      for (const std::size_t position : found) unfit.push_back(list_.locations[position]);
      fail_wrong_target(binary_, fmt::format("{} in {}", info.name, binary_.name()), unfit, gpu);
    }
    if (found.size() > 1) fail_ambiguous(typed, found);
    return {.location = location, .symbol = info.symbol};
  }

  [[nodiscard]] bool knows(std::string_view typed) const {
    const auto [name, module] = split_module(typed);
    return !positions(name, module).empty();
  }

  [[nodiscard]] std::string selector(std::size_t position) const {
    const std::string name = index_.selector(*index_.find(list_.infos[position].symbol).front());
    return positions(name, std::nullopt) == std::vector{position} ? name
                                                                  : fmt::format("{}@{}", name, module_of(position));
  }

private:
  static constexpr bool is_kernel = std::is_same_v<Info, KernelInfo>;
  static constexpr std::string_view noun = is_kernel ? "kernel" : "global";

  [[nodiscard]] std::size_t module_of(std::size_t position) const {
    return binary_.members()[list_.locations[position].member].module;
  }

  /// The positions of the entries that have this name and the best `MemberFitness`.
  [[nodiscard]] std::vector<std::size_t> positions(std::string_view name, std::optional<std::size_t> module) const {
    std::unordered_set<std::string_view> symbols;
    for (const NameIndex::Entry* entry : index_.find(name)) symbols.insert(entry->symbol);
    std::vector<std::size_t> found;
    MemberFitness best = MemberFitness::wrong_target;
    for (std::size_t position = 0; position < list_.infos.size(); ++position) {
      const std::string_view symbol = list_.infos[position].symbol;
      if (!symbols.contains(symbol) || (module && module_of(position) != *module)) continue;
      best = std::min(best, list_.locations[position].fitness);
      found.push_back(position);
    }
    std::erase_if(found, [&](std::size_t position) { return list_.locations[position].fitness != best; });
    return found;
  }

  /// Reports a miss through a temporary `Image`, whose error message lists the candidates and suggests a spelling.
  [[noreturn]] void fail_miss(std::string_view name, std::optional<std::size_t> module) const {
    ImageState image{.name = module ? fmt::format("module {} of {}", *module, binary_.name()) : binary_.name()};
    std::vector<Info> infos;
    for (std::size_t position = 0; position < list_.infos.size(); ++position) {
      if (!module || module_of(position) == *module) infos.push_back(list_.infos[position]);
    }
    std::string symbol;
    if constexpr (is_kernel) {
      image.kernels = std::move(infos);
      symbol = make_image(std::move(image)).kernel(name).symbol;
    } else {
      image.globals = std::move(infos);
      symbol = make_image(std::move(image)).global(name).symbol;
    }
    fail(ErrorCode::not_found, "'{}' best fits a {} in another module of {}; did you mean '{}'?", name, noun,
         binary_.name(), symbol);
  }

  [[noreturn]] void fail_ambiguous(std::string_view typed, const std::vector<std::size_t>& found) const {
    constexpr std::size_t most_listed = 20;
    std::string text;
    for (const std::size_t position : std::span(found).first(std::min(found.size(), most_listed))) {
      const std::string& origin = binary_.members()[list_.locations[position].member].origin;
      text += fmt::format("\n  {}{}", selector(position), origin.empty() ? "" : "  (from " + origin + ")");
    }
    if (found.size() > most_listed) text += fmt::format("\n  and {} more", grouped(found.size() - most_listed));
    fail(ErrorCode::ambiguous, "'{}' names {} in {}; choose one of:{}", typed, counted(found.size(), noun),
         binary_.name(), text);
  }

  const Binary& binary_;
  const Catalog::SymbolList<Info>& list_;
  const NameIndex& index_;
};

/// Searches every member for a kernel, not only each module's best. `#if __CUDA_ARCH__` can leave a kernel out of some
/// members.
std::vector<FoundSymbol> find_in_any_member(const Binary& binary, std::string_view typed) {
  // A mistyped name shouldn't cost the reading of a whole large library.
  constexpr std::size_t most_bytes = std::size_t{256} << 20;
  const auto wanted = split_module(typed);
  std::vector<std::size_t> members;
  std::size_t bytes = 0;
  for (std::size_t module = 0; module < binary.module_count(); ++module) {
    if (wanted.second && module != *wanted.second) continue;
    for (const std::size_t member : readable_members(binary, module).members) {
      members.push_back(member);
      bytes += binary.members()[member].bytes;
      if (bytes > most_bytes) return {};
    }
  }
  std::vector<FoundSymbol> found;
  read_members(binary, members, [&](std::size_t member, const MemberContents& contents) {
    const NameIndex index(contents.kernels);
    for (const NameIndex::Entry* entry : index.find(wanted.first)) {
      found.push_back({.location = {.member = member}, .symbol = std::string(entry->symbol)});
    }
  });
  return found;
}

template <class Info>
void append(Catalog::SymbolList<Info>& list, std::vector<Info>& infos, const MemberLocation& location) {
  std::ranges::move(infos, std::back_inserter(list.infos));
  list.locations.resize(list.infos.size(), location);
}

/// Drops each relocatable copy of a symbol that is already listed. The linker keeps only one such copy, and
/// `nvcc -dlink` may already have made a linked copy.
template <class Info>
void drop_repeats(Catalog::SymbolList<Info>& list) {
  std::unordered_set<std::string> known;
  for (std::size_t position = 0; position < list.infos.size(); ++position) {
    if (list.locations[position].fitness == MemberFitness::loads) known.insert(list.infos[position].symbol);
  }
  Catalog::SymbolList<Info> kept;
  for (std::size_t position = 0; position < list.infos.size(); ++position) {
    const MemberLocation& location = list.locations[position];
    if (location.fitness == MemberFitness::links && !known.insert(list.infos[position].symbol).second) continue;
    kept.infos.push_back(std::move(list.infos[position]));
    kept.locations.push_back(location);
  }
  list = std::move(kept);
}

}  // namespace

Catalog::Catalog(const Binary& binary, int gpu) : gpu_(gpu) {
  std::vector<std::size_t> members;
  std::unordered_set<std::size_t> unfit;
  for (std::size_t module = 0; module < binary.module_count(); ++module) {
    const ReadableMembers readable = readable_members(binary, module);
    if (readable.members.empty()) continue;
    const std::optional<std::size_t> best = best_member(readable, gpu);
    members.push_back(best.value_or(readable.members.front()));
    if (!best) unfit.insert(members.back());
  }
  read_members(binary, members, [&](std::size_t member, MemberContents contents) {
    MemberLocation location{.member = member,
                            .fitness = contents.relocatable ? MemberFitness::links : MemberFitness::loads};
    if (unfit.contains(member)) location.fitness = MemberFitness::wrong_target;
    if (!contents.kernels.empty() || !contents.globals.empty()) with_symbols_.push_back(location);
    append(kernels_, contents.kernels, location);
    append(globals_, contents.globals, location);
  });
  drop_repeats(kernels_);
  drop_repeats(globals_);
  kernel_index_ = std::make_unique<const NameIndex>(kernels_.infos);
  global_index_ = std::make_unique<const NameIndex>(globals_.infos);
}

FoundSymbol Catalog::kernel(const Binary& binary, std::string_view name) const {
  const CatalogSearch search(binary, kernels_, *kernel_index_);
  const std::vector<FoundSymbol> elsewhere =
      search.knows(name) ? std::vector<FoundSymbol>() : find_in_any_member(binary, name);
  if (elsewhere.empty()) return search.find(name, gpu_);
  if (gpu_ == 0) {
    const auto identity = [&](const FoundSymbol& one) {
      return fmt::format("{}@{}", one.symbol, binary.members()[one.location.member].module);
    };
    const std::string first = identity(elsewhere.front());
    const auto other = std::ranges::find_if(elsewhere, [&](const FoundSymbol& one) { return identity(one) != first; });
    if (other == elsewhere.end()) return elsewhere.front();
    fail(ErrorCode::ambiguous, "'{}' names several kernels in {}; choose one, such as {} or {}", name, binary.name(),
         first, identity(*other));
  }
  std::vector<std::string> held;
  for (const FoundSymbol& found : elsewhere) {
    const std::string& target = binary.members()[found.location.member].target;
    if (std::ranges::count(held, target) == 0) held.push_back(target);
  }
  fail(ErrorCode::wrong_target,
       "{0} has '{1}' only in its code for {2}, not in the code that sm_{3} loads; build that kernel for sm_{3} too",
       binary.name(), name, join(held, ", "), gpu_);
}

FoundSymbol Catalog::global(const Binary& binary, std::string_view name) const {
  return CatalogSearch(binary, globals_, *global_index_).find(name, gpu_);
}

std::optional<MemberLocation> Catalog::only_location(const Binary& binary) const {
  if (with_symbols_.empty()) return std::nullopt;
  if (std::ranges::count(with_symbols_, MemberFitness::wrong_target, &MemberLocation::fitness) ==
      std::ssize(with_symbols_)) {
    fail_wrong_target(binary, binary.name(), with_symbols_, gpu_);
  }
  return with_symbols_.size() == 1 ? std::optional(with_symbols_.front()) : std::nullopt;
}

std::vector<std::string> Catalog::kernel_choices(const Binary& binary, std::size_t most) const {
  std::vector<std::size_t> positions(kernel_count());
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::sort(positions, {},
                    [this](std::size_t position) { return std::pair(kernels_.locations[position].fitness, position); });
  positions.resize(std::min(most, positions.size()));
  const CatalogSearch search(binary, kernels_, *kernel_index_);
  std::vector<std::string> choices;
  choices.reserve(positions.size());
  for (const std::size_t position : positions) {
    choices.push_back(search.selector(position));
  }
  return choices;
}

const Catalog& catalog_of(const Binary& binary, std::string_view gpu) {
  const BinaryState& state = *Access::state(binary);
  const int number = gpu_number(gpu);
  const std::scoped_lock lock(state.mutex_);
  std::shared_ptr<const Catalog>& catalog = state.catalogs_[number];
  if (!catalog) catalog = std::make_shared<const Catalog>(binary, number);
  return *catalog;
}

}  // namespace cukload::detail

cukload::Image cukload::Binary::image_with(std::string_view kernel, std::string_view gpu) const {
  return image(detail::catalog_of(*this, gpu).kernel(*this, kernel).location.member);
}
