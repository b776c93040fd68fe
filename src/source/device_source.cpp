#include "source/device_source.hpp"

#include "source/host_code/host_code_note.hpp"
#include "source/keywords.hpp"
#include "source/parity/conditionals.hpp"
#include "source/parity/reviews.hpp"
#include "source/text_patterns.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

namespace cukload::detail {
namespace {

bool is_pytorch_header(std::string_view name) {
  return name.starts_with("torch/") || name.starts_with("ATen/") || name.starts_with("c10/");
}

std::string place_of(const SourceTree& tree, const SourceRange& site) {
  return fmt::format("{}:{}", tree.files[site.file].label, site.line);
}

bool is_failed_assertion(std::string_view error) { return contains(first_line(error), "static assertion failed"); }

/// Whether an error could come from a header or a declaration that was left out.
bool lacks_name(std::string_view error) {
  return std::ranges::any_of(std::array{"is undefined", "namespace \"", "name followed by", "is not a template",
                                        "incomplete type", "exception", "global scope has no"},
                             [&](std::string_view words) { return contains(first_line(error), words); });
}

std::string why_unread(const OutsideInclude& include) {
  return fmt::format(
      "NVRTC doesn't read the system's folders, which hold {0}; name its folder with -isystem, or, if it holds only "
      "host code, leave it out with --without-header {0}",
      include.name);
}

/// A `#pragma unroll` may name a constant that nothing else does.
void add_unroll_counts(const Preprocessed& text, std::vector<std::string_view>& names) {
  const auto add = [&](std::string_view pragma) {
    if (contains(pragma, "unroll")) for_each_word(pragma, [&](std::string_view word) { names.push_back(word); });
  };
  for (const TokenlessRange& pragma : text.pragmas) add(pragma.range.text);
  for (std::size_t i = 2; i < text.tokens.size(); ++i) {
    if (text.tokens[i - 2].is("_Pragma")) add(text.tokens[i].text);
  }
}

/// The name in `identifier "x" is undefined`; empty for any other diagnostic.
std::string_view undefined_name(std::string_view error) {
  constexpr std::string_view start = "identifier \"";
  error = first_line(error);
  const std::size_t begin = error.find(start);
  const std::size_t end = error.find("\" is undefined");
  return begin == std::string_view::npos || end == std::string_view::npos || end < begin + start.size()
             ? std::string_view()
             : error.substr(begin + start.size(), end - begin - start.size());
}

}  // namespace

DeviceSource::DeviceSource(const SourceTree& tree, HostEnvironment host, std::span<const std::string> defines,
                           std::vector<std::string> instances)
    : tree_(tree),
      host_(std::move(host)),
      instances_(std::move(instances)),
      text_(preprocess(tree, host_, defines)),
      entities_(outline(text_.tokens, host_.settings().has_default_device)),
      declarations_(find_declarations(text_.tokens, entities_)),
      selection_(text_.tokens, entities_, std::ranges::any_of(text_.includes, is_omitted, &OutsideInclude::role)),
      launches_(text_.tokens, entities_) {
  choose();
}

void DeviceSource::choose() {
  std::vector<std::string_view> wanted = launches_.names();
  for (const std::string& instance : instances_) {
    for (const Token& token : lex(instance)) wanted.push_back(token.text);
  }
  std::vector<std::string_view> also_used = wanted;
  add_unroll_counts(text_, also_used);
  selection_.choose(also_used);
  rewritten_ = rewrite(tree_, text_, entities_, selection_, host_);
  rewritten_.words.insert(wanted.begin(), wanted.end());
}

DeviceSource::Text DeviceSource::text(bool headers_on_disk) const {
  std::vector<std::string> included;
  included.reserve(text_.includes.size());
  for (const OutsideInclude& include : text_.includes) included.push_back(include.name);
  const std::unordered_set<std::string_view> met(included.begin(), included.end());
  const auto outside = [&](const Include& include, const std::string& name) -> std::optional<std::string> {
    const HeaderRole role = host_.role(name);
    // A missing header in a branch that cukload skipped stays an error, in case NVRTC takes that branch.
    const bool was_met = !include.is_probe && met.contains(name);
    if (role == HeaderRole::missing ? was_met : is_omitted(role)) return std::string(omitted_header);

    return role == HeaderRole::stand_in ? host_.private_name(name) : std::nullopt;
  };
  const SnapshotChanges changes{.edits = rewritten_.edits, .outside = outside, .keeps_own_includes = headers_on_disk};
  Text result{.files = snapshot(tree_, changes), .outside_headers = outside_headers(tree_, changes)};

  const std::string launches = launches_.code();
  std::unordered_set<std::string_view> words = rewritten_.words;
  words.insert(rewritten_.tested.begin(), rewritten_.tested.end());
  for (const Token& token : lex(launches)) words.insert(token.text);
  if (!launches.empty()) result.files.front().text.append("\n\n").append(with_maths_names(launches));

  std::unordered_set<std::string_view> own_types;
  for (const SelectionItem& item : selection_.items()) {
    const bool is_global_type =
        item.parent == nullptr && item.entity->kind == Entity::Kind::type && item.entity->scope.empty();
    const bool is_own =
        !text_.tokens[item.entity->tokens.begin].is("using") || has(item.entity->tokens.of(text_.tokens), "=");
    if (is_global_type && is_own && item.kept != KeptPart::nothing)
      own_types.insert(item.entity->names.begin(), item.entity->names.end());
  }
  HostEnvironment::StandInFiles supplied = host_.stand_ins_for(words, included, own_types);
  result.prelude = std::move(supplied.prelude);
  result.stand_ins = std::move(supplied.headers);
  result.stand_ins.push_back({.name = std::string(omitted_header)});
  return result;
}

/// The innermost declarations that hold a line.
std::vector<const SelectionItem*> DeviceSource::items_on_line(std::string_view file, std::uint32_t line) const {
  std::vector<const SelectionItem*> found;
  for (const SelectionItem& item : selection_.items()) {
    const SourceRange& first = site_of(*item.entity);
    const SourceRange& last = text_.sites[text_.tokens[item.entity->tokens.end - 1].site];
    if (item.kept == KeptPart::nothing || line < first.line || line > last.line ||
        tree_.files[first.file].label != file)
      continue;
    if (!found.empty() && found.back() == item.parent) found.pop_back();
    found.push_back(&item);
  }
  return found;
}

/// The declarations that a diagnostic points to. For an error in a library's template, that is the first place in the
/// user's files along the instantiation backtrace.
std::vector<const SelectionItem*> DeviceSource::items_at(std::string_view diagnostic) const {
  for (const SourceFile& file : tree_.files) {
    if (diagnostic.starts_with(file.label + ':'))
      return items_on_line(file.label, leading_number<std::uint32_t>(diagnostic.substr(file.label.size() + 1)));
  }
  constexpr std::string_view marker = " at line ";
  for (const std::string_view line : split(diagnostic, '\n')) {
    const std::size_t at = line.rfind(marker);
    const std::size_t of = line.find(" of ", at);
    if (at == std::string_view::npos || of == std::string_view::npos) continue;
    auto items =
        items_on_line(trim(line.substr(of + 4)), leading_number<std::uint32_t>(line.substr(at + marker.size())));
    if (!items.empty()) return items;
  }
  return {};
}

/// If the file includes no outside header, a name that it doesn't declare must be the user's mistake.
bool DeviceSource::is_typo(std::string_view undefined) const {
  return !undefined.empty() && text_.includes.empty() && selection_.named(undefined).empty() &&
         !undefined.starts_with("cu");
}

/// nvcc computes one const float from another at compile time. NVRTC does so only for constexpr variables.
bool DeviceSource::fold_constants(std::span<const std::string> errors) {
  if (std::ranges::none_of(
          errors, [](const std::string& error) { return contains(first_line(error), "dynamic initialization"); }))
    return false;
  bool has_changed = false;
  for (SelectionItem& item : selection_.items()) {
    const Entity& entity = *item.entity;
    const std::span tokens = entity.tokens.of(text_.tokens);
    const bool is_host_constant =
        item.parent == nullptr && entity.kind == Entity::Kind::variable && entity.is_constant && !entity.on_device;
    const auto is_call = [](const MacroToken& name, const MacroToken& next) { return name.is_word() && next.is("("); };
    if (!is_host_constant || item.is_folded || entity.is_template || has(tokens, "constexpr") ||
        has(tokens, "extern") || !has(tokens, "="))
      continue;
    item.is_folded = std::ranges::adjacent_find(tokens, is_call) == tokens.end();
    has_changed = has_changed || item.is_folded;
  }
  if (has_changed) choose();
  return has_changed;
}

/// The declarations to leave out for an error. Empty if the error is the user's own mistake.
std::vector<const SelectionItem*> DeviceSource::items_to_omit(std::string_view error) const {
  if (is_failed_assertion(error)) return {};
  std::vector<const SelectionItem*> items = items_at(error);
  // If several declarations share the line, the host functions are the likelier cause.
  const auto is_host_function = [](const SelectionItem* item) {
    return item->entity->kind == Entity::Kind::function && !item->entity->on_device;
  };
  if (std::ranges::any_of(items, is_host_function)) std::erase_if(items, std::not_fn(is_host_function));
  for (const SelectionItem*& item : items) {
    // A field can be left out only together with its class.
    while (item->parent != nullptr && !selection_.is_dispensable(*item) && !item->entity->on_device) {
      item = item->parent;
    }
  }
  std::erase_if(items, [&](const SelectionItem* item) {
    const bool is_for_device = item->entity->on_device || item->entity->is_constant;
    return !selection_.is_dispensable(*item) || (is_for_device && !lacks_name(error)) ||
           (is_typo(undefined_name(error)) && !is_host_function(item));
  });
  return items;
}

bool DeviceSource::omit_failing_code(std::span<const std::string> errors) {
  std::unordered_map<const SelectionItem*, std::string_view> faulty;
  for (const std::string& error : errors) {
    for (const SelectionItem* item : items_to_omit(error)) faulty.emplace(item, first_line(error));
  }
  for (SelectionItem& item : selection_.items()) {
    if (faulty.contains(&item)) selection_.keep_less(item);
  }
  for (const SelectionItem& item : selection_.items()) {
    const auto fault = faulty.find(&item);
    if (fault == faulty.end() || !selection_.has_substitute(item)) continue;
    const std::string_view cause = fault->second.substr(fault->second.find("error") + std::string_view("error").size());
    omissions_.push_back(
        {site_of(*item.entity), fmt::format("this declaration of {} had to be left out, since NVRTC can't compile it{}",
                                            item.entity->names.front(), cause)});
  }
  if (!launches_.retreat(errors) && faulty.empty()) return false;
  choose();
  return true;
}

bool DeviceSource::abandon_launches() {
  if (launches_.code().empty()) return false;
  launches_.abandon();
  choose();
  return true;
}

bool DeviceSource::is_incidental(std::string_view error) const {
  if (is_failed_assertion(error) && !HostLaunches::caused(error)) return false;
  const std::vector<const SelectionItem*> items = items_at(error);
  return HostLaunches::caused(error) ||
         (!items.empty() && std::ranges::all_of(items, [this](const SelectionItem* item) {
           return !item->is_reached && !item->entity->on_device && selection_.has_host_code();
         }));
}

bool DeviceSource::is_outside_device_code(std::string_view error) const {
  return std::ranges::none_of(items_at(error),
                              [](const SelectionItem* item) { return item->is_reached || item->entity->on_device; });
}

bool DeviceSource::is_spurious(std::string_view warning) const {
  if (HostLaunches::caused(warning)) return true;
  const std::string_view line = first_line(warning);
  if (contains(line, "redeclared with __host__ __device__")) return true;
  if (!contains(line, "never referenced") && !contains(line, "never used")) return false;
  // Functions and globals may be used only by host code, or be looked up by name.
  return contains(line, ": function \"") || std::ranges::any_of(items_at(warning), [](const SelectionItem* item) {
           return item->entity->kind == Entity::Kind::variable;
         });
}

std::vector<std::string> DeviceSource::explained(std::vector<std::string> errors) const {
  bool may_need_header = false;
  for (std::string& error : errors) {
    const std::span declarations = selection_.named(undefined_name(error));
    const auto hidden = std::ranges::find_if(declarations, [](const SelectionItem* item) {
      return item->parent == nullptr && item->entity->kind != Entity::Kind::type && item->kept == KeptPart::nothing &&
             item->kept_at_most == KeptPart::whole && !item->entity->on_device;
    });
    if (hidden == declarations.end()) {
      may_need_header = may_need_header || contains(first_line(error), " error");
      continue;
    }
    const Entity& entity = *(*hidden)->entity;
    const bool is_function = entity.kind == Entity::Kind::function;
    error.insert(first_line(error).size(),
                 fmt::format(" in device code: it is a host {}, declared at {}; mark it __device__",
                             is_function ? "function" : "variable", place_of(tree_, site_of(entity))));
  }

  std::vector<std::string> missing;
  for (const OutsideInclude& include : text_.includes) {
    if (!may_need_header) break;
    if (include.role == HeaderRole::host_only && host_.toolkit_lacks(include.name)) {
      missing.push_back(
          fmt::format("{}: note: the header {} is in the system's folders, which NVRTC doesn't read, and "
                      "not in the toolkit; if the errors need it, install it there or add its folder with -I",
                      place_of(tree_, include.directive), include.name));
    }
    if (include.role == HeaderRole::unknown) {
      missing.push_back(fmt::format("{}: note: {}", place_of(tree_, include.directive), why_unread(include)));
    } else if (include.role == HeaderRole::missing) {
      missing.push_back(fmt::format("{}: note: {}; if the errors need it, add its folder with -I{}",
                                    place_of(tree_, include.directive), why_not_found(include),
                                    is_pytorch_header(include.name) ? ", or give --torch" : ""));
    }
  }
  errors.insert(errors.begin(), missing.begin(), missing.end());
  return errors;
}

std::vector<std::string> DeviceSource::notes() const {
  std::vector<std::string> notes;
  if (std::string note = host_code_note(text_, selection_); !note.empty()) notes.push_back(std::move(note));
  for (const OutsideInclude& include : text_.includes) {
    if (include.role != HeaderRole::missing) continue;
    notes.push_back(fmt::format("{}: skipped {}, which wasn't found and which no kernel needs",
                                place_of(tree_, include.directive), include.name));
  }
  return notes;
}

std::string DeviceSource::why_not_found(const OutsideInclude& include) const {
  const std::filesystem::path own = std::filesystem::path(tree_.files[include.directive.file].path).parent_path();
  std::vector<std::string> folders;
  if (!include.is_angled) folders.push_back(own.empty() ? "." : own.string());
  for (const auto* more : {&tree_.include_dirs, &host_.settings().toolkit_dirs, &host_.settings().system_dirs})
    folders.insert(folders.end(), more->begin(), more->end());
  return fmt::format("the header {} wasn't found in {} or the system's folders", include.name, join(folders, ", "));
}

std::vector<std::string> DeviceSource::missing_headers() const {
  std::vector<std::string> errors;
  for (const OutsideInclude& include : text_.includes) {
    if (include.role != HeaderRole::missing || host_.may_leave_out(include.name)) continue;
    errors.push_back(fmt::format(
        "{}: error: {}; add its folder with -I, or, if it holds only host code, leave it out with --without-header {}",
        place_of(tree_, include.directive), why_not_found(include), include.name));
  }
  return errors;
}

std::string DeviceSource::why_edited() const {
  const auto omitted = std::ranges::find_if(text_.includes, is_omitted, &OutsideInclude::role);
  const auto is_cut = [](const SelectionItem& item) { return item.kept != KeptPart::whole; };
  if (std::ranges::any_of(selection_.items(), is_cut) || !launches_.code().empty()) return "it has host code";
  if (omitted != text_.includes.end())
    return fmt::format("{}: NVRTC can't read {}", place_of(tree_, omitted->directive), omitted->name);
  return rewritten_.first_edit
             ? fmt::format("{}: NVRTC would need this line edited", place_of(tree_, *rewritten_.first_edit))
             : "";
}

std::vector<std::string> DeviceSource::differences(bool headers_on_disk) const {
  std::vector<Difference> all = uncertain_device_code(text_, selection_, rewritten_, launches_);
  for (const auto* more : {&text_.differences, &rewritten_.differences, &omissions_})
    all.insert(all.end(), more->begin(), more->end());
  for (const OutsideInclude& include : text_.includes) {
    if (include.role == HeaderRole::unknown) all.push_back({include.directive, why_unread(include)});
  }
  for (const Entity& entity : entities_) {
    if (entity.may_be_kernel)
      all.push_back(
          {site_of(entity),
           fmt::format("this {} may be the kernel or the host function; if it is the kernel, mark it __global__",
                       entity.names.front())});
  }
  for (std::uint32_t file = 1; headers_on_disk && file < tree_.files.size(); ++file) {
    if (!rewritten_.edits[file].empty() && tree_.files[file].name_in_memory.empty())
      all.push_back({{.file = file, .line = 1}, "NVRTC needs this header edited, but has to read it from disk"});
  }
  for (const HostLaunches::Launch& launch : launches_.unresolved()) {
    const std::string_view name = std::string_view(launch.kernel).substr(launch.kernel.rfind(':') + 1);
    const bool is_kernel = std::ranges::count(declarations_.kernels, name, &DeclaredKernel::name) > 0;
    if (std::ranges::any_of(instances_,
                            [&](const std::string& instance) { return !is_kernel || contains(instance, name); }))
      continue;
    all.push_back(
        {text_.sites[launch.site],
         fmt::format(
             "can't work out the template arguments that host code gives {}; name an instance with -k '{}<...>'",
             launch.kernel, is_kernel ? launch.kernel : "KERNEL")});
  }

  std::vector<std::string> included;
  std::ranges::transform(text_.includes, std::back_inserter(included), &OutsideInclude::name);
  for (const auto& [name, file] : tree_.hiding_headers) {
    if (!host_.may_read(name, included)) continue;
    all.push_back(
        {{.line = 1},
         fmt::format("nvcc would read {} in place of <{}>, and NVRTC wouldn't", label_for(file.native()), name)});
  }

  std::vector<std::string> errors;
  for (const Difference& difference : all) {
    std::string error = fmt::format("{}: error: {}", place_of(tree_, difference.place), difference.what);
    if (errors.size() < most_differences && std::ranges::count(errors, error) == 0) errors.push_back(std::move(error));
  }
  return errors;
}

}  // namespace cukload::detail
