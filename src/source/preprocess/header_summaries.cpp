#include "source/preprocess/header_summaries.hpp"

#include "source/outline.hpp"
#include "support/hash.hpp"
#include "support/serialise.hpp"

#include <algorithm>
#include <ranges>
#include <span>

namespace cukload::detail {

SharedHeaderSummary HeaderSummaries::find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, key, &Entries::value_type::first);
  if (found == entries_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found);
  return found->second;
}

void HeaderSummaries::store(const std::string& key, SharedHeaderSummary summary) {
  constexpr std::size_t most_summaries = 256;
  const std::scoped_lock lock(mutex_);
  if (entries_.size() == most_summaries) entries_.pop_back();
  entries_.emplace_front(key, std::move(summary));
}

HeaderSummariser::HeaderSummariser(const SourceTree& tree, HeaderSummaries& store, std::string_view setup)
    : tree_(tree), store_(store), state_(sha256(setup)) {}

bool HeaderSummariser::pays_for(const SourceTree& tree) {
  constexpr std::size_t least_bytes = std::size_t{128} << 10U;
  std::size_t bytes = 0;
  for (const SourceFile& file : tree.files | std::views::drop(1)) bytes += file.text.size();
  return bytes >= least_bytes;
}

void HeaderSummariser::note(PreprocessorChange change) {
  std::string facts = state_ + pack(change.once_file) + pack(change.outside_header);
  if (const std::vector<Token>& words = change.macro_directive; !words.empty())
    facts.append(words.front().text.begin(), words.back().text.end());
  state_ = sha256(facts);
  changes_.push_back(std::move(change));
}

HeaderSummariser::HeaderStart HeaderSummariser::begin(std::size_t file) const {
  HeaderStart start{.changes = changes_.size(), .summaries = summaries_.size(), .files = {file}};
  std::vector<bool> is_reached(tree_.files.size());
  is_reached[file] = true;
  std::string facts = state_;
  for (std::size_t i = 0; i < start.files.size(); ++i) {
    const SourceFile& reached = tree_.files[start.files[i]];
    facts.append(reached.path).append(reached.content->digest);
    for (const Include& include : reached.includes) {
      for (const IncludeTarget& target : include.targets) {
        if (target.file && !is_reached[*target.file]) start.files.push_back(*target.file);
        if (target.file) is_reached[*target.file] = true;
      }
    }
  }
  start.key = sha256(facts);
  return start;
}

const HeaderSummary* HeaderSummariser::reuse(const HeaderStart& start) {
  SharedHeaderSummary summary = store_.find(start.key);
  if (!summary) return nullptr;
  state_ = start.key;
  changes_.insert(changes_.end(), summary->changes.begin(), summary->changes.end());
  return summaries_.emplace_back(std::move(summary)).get();
}

bool HeaderSummariser::summarise(const HeaderStart& start, TokenSpan tokens, bool tests_for_nvrtc) {
  const auto count = [&](std::string_view text) { return std::ranges::count(tokens, text, &MacroToken::text); };
  const bool ends_declaration = tokens.empty() || tokens.back().is(";") || tokens.back().is("}");
  if (!ends_declaration || count("{") != count("}")) return false;

  const std::span changes = std::span(changes_).subspan(start.changes);
  HeaderSummary summary{.changes = {changes.begin(), changes.end()}, .tests_for_nvrtc = tests_for_nvrtc};
  for (const SharedHeaderSummary& inner : std::span(summaries_).subspan(start.summaries)) {
    summary.declarations.add(inner->declarations);
    summary.has_unannotated_function = summary.has_unannotated_function || inner->has_unannotated_function;
    summary.tests_for_nvrtc = summary.tests_for_nvrtc || inner->tests_for_nvrtc;
    summary.texts.insert(summary.texts.end(), inner->texts.begin(), inner->texts.end());
  }
  const std::vector<Entity> entities = outline(tokens);
  summary.declarations.add(find_declarations(tokens, entities));
  summary.has_unannotated_function =
      summary.has_unannotated_function || std::ranges::any_of(entities, &Entity::is_unannotated_function);
  for (const std::size_t file : start.files) summary.texts.push_back(tree_.files[file].content);

  summaries_.resize(start.summaries);
  store_.store(start.key, summaries_.emplace_back(std::make_shared<const HeaderSummary>(std::move(summary))));
  state_ = start.key;
  return true;
}

}  // namespace cukload::detail
