#include "source/launches/host_launches.hpp"

#include "source/launches/skeleton_writer.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace cukload::detail {
namespace {

using launches::Line;
using launches::Use;
using Names = std::unordered_set<std::string_view>;
/// The names that each name leads to.
using Edges = std::unordered_map<std::string_view, std::vector<std::string_view>>;

constexpr std::string_view file_name = "__cukload_launches";

Names reachable(const Edges& edges, Names names) {
  std::vector<std::string_view> pending(names.begin(), names.end());
  while (!pending.empty()) {
    const auto found = edges.find(pending.back());
    pending.pop_back();
    if (found == edges.end()) continue;
    for (const std::string_view next : found->second) {
      if (names.insert(next).second) pending.push_back(next);
    }
  }
  return names;
}

/// The line of the skeleton that an error lies in, or else the innermost that it was instantiated from; 0 if none.
std::size_t line_to_blame(std::string_view diagnostic) {
  const std::string_view first = first_line(diagnostic);
  if (std::min(first.find(" error"), first.size()) >= std::min(first.find(": warning"), first.size())) return 0;
  // NVRTC says this of any generic lambda, and the caller mends it with an option.
  if (contains(first, "host functions are not allowed")) return 0;
  if (HostLaunches::caused(first)) return leading_number<std::size_t>(first.substr(file_name.size() + 1));
  constexpr std::string_view lead = "at line ";
  for (std::size_t at = diagnostic.find(lead); at != std::string_view::npos; at = diagnostic.find(lead, at + 1)) {
    const std::string_view place = first_line(diagnostic.substr(at + lead.size()));
    const std::string_view rest = place.substr(std::min(place.find(' '), place.size()));
    if (rest.starts_with(" of ") && contains(rest, file_name)) return leading_number<std::size_t>(place);
  }
  return 0;
}

/// Skeletons follow bodies and initialisers, but not a default argument or an `extern template`.
void find_uses_in_heads(std::span<const MacroToken> tokens, std::span<const Entity> entities,
                        const launches::HostProgram& program, std::vector<HostLaunches::Launch>& uses) {
  for (const Entity& entity : entities) {
    if (entity.on_device) continue;
    find_uses_in_heads(tokens, entity.members, program, uses);
    const MacroToken& first = tokens[entity.tokens.begin];
    if (entity.is_instantiation && first.is("extern") && !entity.names.empty() &&
        program.launches(entity.names.front()))
      uses.push_back({std::string(entity.names.front()), first.site});
    for (const TokenRange list : {entity.template_parameters, entity.parameters}) {
      bool is_in_default = false;
      for (const MacroToken& token : list.of(tokens)) {
        is_in_default = is_in_default || token.is("=");
        const bool is_class = !program.classes(token.text).empty();
        if (is_in_default && program.launches(token.text) && !is_class)
          uses.push_back({std::string(token.text), token.site});
      }
    }
  }
}

}  // namespace

class HostLaunches::Skeleton {
public:
  launches::Draft draft;
  Names launching;
  std::vector<Launch> unfollowed;
  Names live;  ///< The names that the code holds: those that a statement of a root leads to.

  void find_live() {
    Edges needs;
    Names roots;
    for (const Line& line : draft.lines) {
      if (line.is_dropped) continue;
      needs[line.group].insert(needs[line.group].end(), line.needs.begin(), line.needs.end());
      if (line.is_statement && launches::is_root_group(line.group)) roots.insert(line.group);
    }
    live = reachable(needs, std::move(roots));
  }

  /// Drops the groups, and every line that needs one of them.
  void drop(Names groups) {
    Edges dependents;
    for (const Line& line : draft.lines) {
      if (line.is_statement) continue;
      for (const std::string& name : line.needs) dependents[name].push_back(line.group);
    }
    groups = reachable(dependents, std::move(groups));
    const auto is_gone = [&](std::string_view name) { return groups.contains(name); };
    for (Line& line : draft.lines) {
      line.is_dropped = line.is_dropped || is_gone(line.group) || std::ranges::any_of(line.needs, is_gone);
    }
    find_live();
  }
};

HostLaunches::HostLaunches(std::span<const MacroToken> tokens, std::span<const Entity> entities)
    : skeleton_(std::make_unique<Skeleton>()) {
  if (std::ranges::none_of(entities, [](const Entity& entity) { return entity.is_kernel && entity.is_template; }))
    return;
  const launches::HostProgram program(tokens, entities);
  skeleton_->draft = launches::write_skeletons(program);
  skeleton_->launching = program.launching_names();
  find_uses_in_heads(tokens, entities, program, skeleton_->unfollowed);
  for (const std::size_t at : skeleton_->draft.merged)
    skeleton_->unfollowed.push_back({std::string(tokens[at].text), tokens[at].site});
  skeleton_->find_live();
}

HostLaunches::HostLaunches(HostLaunches&&) noexcept = default;
HostLaunches& HostLaunches::operator=(HostLaunches&&) noexcept = default;
HostLaunches::~HostLaunches() = default;

std::string HostLaunches::code() const {
  const Names& live = skeleton_->live;
  if (live.empty()) return {};
  std::string code = "\n#line 1 \"" + std::string(file_name) + "\"\n";
  std::size_t number = 0;
  bool has_gap = false;
  // Lines keep their numbers whatever is left out, so that any compile's diagnostics can be traced.
  for (const Line& line : skeleton_->draft.lines) {
    ++number;
    const bool is_written = !line.is_dropped && live.contains(line.group);
    if (is_written && has_gap) code += "#line " + std::to_string(number) + "\n";
    if (is_written) code.append(line.text).append("\n");
    has_gap = !is_written;
  }
  return code;
}

std::vector<std::string_view> HostLaunches::names() const {
  const Names& live = skeleton_->live;
  Names seen;
  std::vector<std::string_view> names;
  for (const Line& line : skeleton_->draft.lines) {
    if (line.is_dropped || !live.contains(line.group)) continue;
    for (const std::string_view word : launches::words_of(line.text)) {
      if (!word.starts_with("__cukload") && seen.insert(word).second) names.push_back(word);
    }
  }
  return names;
}

bool HostLaunches::leads_to_kernel(std::string_view word) const { return skeleton_->launching.contains(word); }
bool HostLaunches::has_template_kernels() const { return !skeleton_->launching.empty(); }

bool HostLaunches::caused(std::string_view diagnostic) {
  return diagnostic.starts_with(file_name) && diagnostic.substr(file_name.size()).starts_with(':');
}

bool HostLaunches::retreat(std::span<const std::string> diagnostics) {
  std::vector<Line>& lines = skeleton_->draft.lines;
  Names groups;
  bool changed = false;
  for (const std::string& diagnostic : diagnostics) {
    const std::size_t number = line_to_blame(diagnostic);
    if (number == 0 || number > lines.size() || lines[number - 1].is_dropped) continue;
    Line& line = lines[number - 1];
    line.is_dropped = changed = true;
    if (!line.is_statement) groups.insert(line.group);
  }
  skeleton_->drop(std::move(groups));
  return changed;
}

void HostLaunches::abandon() {
  for (Line& line : skeleton_->draft.lines) line.is_dropped = true;
  skeleton_->find_live();
}

std::vector<HostLaunches::Launch> HostLaunches::unresolved() const {
  const std::vector<Use>& uses = skeleton_->draft.uses;
  Edges calls;
  Names roots;
  for (const Use& use : uses) {
    if (!use.callee.empty()) calls[use.group].push_back(use.callee);
    if (launches::is_root_group(use.group)) roots.insert(use.group);
  }
  const Names instantiated = reachable(calls, std::move(roots));
  const Names& live = skeleton_->live;

  // A template that lacks a caller may lack an instance of anything that it uses.
  Names lacking;
  bool lambdas_lack = false;
  const auto is_lost = [&](const Use& use) {
    return instantiated.contains(use.group) &&
           (!live.contains(use.mark) || lacking.contains(use.group) || (use.is_in_lambda && lambdas_lack));
  };
  for (int pass = 0; pass < 2; ++pass) {
    Names callees;
    for (const Use& use : uses) {
      if (!use.callee.empty() && is_lost(use)) callees.insert(use.callee);
    }
    lacking = reachable(calls, std::move(callees));
    lambdas_lack = std::ranges::any_of(uses, [&](const Use& use) { return use.calls_lambda && is_lost(use); });
  }

  std::vector<Launch> launches = skeleton_->unfollowed;
  Names seen;
  for (const Use& use : uses) {
    if (!use.kernel.empty() && is_lost(use) && seen.insert(use.kernel).second)
      launches.push_back({use.kernel, use.site});
  }
  return launches;
}

}  // namespace cukload::detail
