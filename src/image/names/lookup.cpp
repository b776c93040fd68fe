#include "image/names/lookup.hpp"

#include "image/image_state.hpp"
#include "image/names/cxx_text.hpp"
#include "image/names/name_index.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/split.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <mutex>

namespace cukload {
namespace detail {

class ImageNames {
public:
  const NameIndex& kernels(const ImageState& image) { return built(kernels_, image.kernels); }
  const NameIndex& globals(const ImageState& image) { return built(globals_, image.globals); }

private:
  template <class Info>
  const NameIndex& built(std::optional<NameIndex>& index, const std::vector<Info>& list) {
    const std::scoped_lock lock(mutex_);
    return index ? *index : index.emplace(list);
  }

  std::mutex mutex_;
  std::optional<NameIndex> kernels_;
  std::optional<NameIndex> globals_;
};

namespace {

/// A search among an image's kernels or among its globals.
struct ImageSearch {
  const ImageState& image;
  const NameIndex& index;
  std::string_view noun;
  std::span<const std::string> templates;
  std::string_view typed;
};

/// A line for each entry, with the text that selects it.
std::string listing(const NameIndex& index, const NameIndex::Matches& entries) {
  constexpr std::size_t most_listed = 20;
  std::string text;
  for (const NameIndex::Entry* entry : std::span(entries).first(std::min(entries.size(), most_listed))) {
    // Prefer the qualified name if it is unambiguous, because it says more than the shortest name.
    const bool name_selects = index.find(entry->name) == NameIndex::Matches{entry};
    text += "\n  " + (name_selects ? std::string(entry->name) : index.selector(*entry));
  }
  if (entries.size() > most_listed) text += fmt::format("\n  and {} more", grouped(entries.size() - most_listed));
  return text;
}

std::string how_to_instantiate(std::string_view instance) {
  std::string quoted;
  for (const char c : instance) quoted += c == '\'' ? R"('\'')" : std::string_view(&c, 1);
  return fmt::format("ask for the instance when loading, with CompileOptions::instantiate or -k '{}'", quoted);
}

std::optional<std::string> likely_meant(const ImageSearch& search, std::string_view name) {
  const bool scoped = split_outside_brackets(name, "::").size() > 1;
  std::vector<std::string> names;
  const auto add = [&](std::string_view known) {
    names.emplace_back(scoped ? known.substr(0, known.find('<')) : base_name(known));
  };
  for (const NameIndex::Entry& entry : search.index.entries()) add(entry.name);
  for (const std::string& known : search.templates) add(known);
  return closest(trim(name.substr(0, name.find('<'))), names);
}

[[noreturn]] void fail_miss(const ImageSearch& search) {
  const std::string_view name = split_function(search.typed).name;
  const std::string_view base = base_name(name);
  NameIndex::Matches all;
  NameIndex::Matches same_base_name;
  for (const NameIndex::Entry& entry : search.index.entries()) {
    all.push_back(&entry);
    if (base_name(entry.name) == base) same_base_name.push_back(&entry);
  }

  std::string message = fmt::format("no {} '{}' in {}", search.noun, search.typed, search.image.name);
  const auto pattern = std::ranges::find(search.templates, base, base_name);
  if (pattern != search.templates.end()) {
    const std::string instance = contains(name, "<") ? std::string(name) : *pattern + "<...>";
    message += fmt::format("; {} is a template, so {}", *pattern, how_to_instantiate(instance));
  } else if (const auto meant = same_base_name.empty() ? likely_meant(search, name) : std::nullopt) {
    message += fmt::format("; did you mean '{}'?", *meant);
  } else if (all.empty() && !search.templates.empty()) {
    message += "; it has only templates, so " + how_to_instantiate(search.templates.front() + "<...>");
  } else if (all.empty()) {
    message += fmt::format(", which has no {}s", search.noun);
  }

  if (!same_base_name.empty()) {
    message += "\nBy that name it has:" + listing(search.index, same_base_name);
  } else if (!all.empty()) {
    message += fmt::format("\nIt has {}:{}", counted(all.size(), search.noun), listing(search.index, all));
  }
  throw Error(ErrorCode::not_found, message);
}

std::size_t position_of(const ImageSearch& search) {
  const NameIndex::Matches matches = search.index.find(search.typed);
  if (matches.empty()) fail_miss(search);
  if (matches.size() > 1) {
    fail(ErrorCode::ambiguous, "'{}' names {} in {}; choose one of:{}", search.typed,
         counted(matches.size(), search.noun), search.image.name, listing(search.index, matches));
  }
  return matches.front()->position;
}

const NameIndex& kernel_index(const Image& image) {
  const ImageState& state = *Access::state(image);
  return state.names->kernels(state);
}

}  // namespace

std::shared_ptr<ImageNames> make_image_names() { return std::make_shared<ImageNames>(); }

std::string selector(const Image& image, const KernelInfo& kernel) {
  const NameIndex& index = kernel_index(image);
  const NameIndex::Matches matches = index.find(kernel.symbol);
  return matches.size() == 1 ? index.selector(*matches.front()) : kernel.symbol;
}

std::string_view base_name(std::string_view qualified_name) {
  const std::string_view last = split_outside_brackets(qualified_name, "::").back();
  return trim(last.substr(0, last.find_first_of("<(")));
}

}  // namespace detail

const KernelInfo& Image::kernel(std::string_view name) const {
  const detail::ImageState& image = *state_;
  if (const auto instance = image.instances.find(name); instance != image.instances.end()) name = instance->second;
  return image.kernels[detail::position_of({image, image.names->kernels(image), "kernel", image.templates, name})];
}

const GlobalInfo& Image::global(std::string_view name) const {
  const detail::ImageState& image = *state_;
  if (const auto instance = image.instances.find(name); instance != image.instances.end()) name = instance->second;
  return image.globals[detail::position_of({image, image.names->globals(image), "global", {}, name})];
}

}  // namespace cukload
