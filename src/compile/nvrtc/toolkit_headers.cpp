#include "compile/nvrtc/toolkit_headers.hpp"

#include "source/host_headers/header_scan.hpp"
#include "support/hash.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"
#include "support/toolkit/build_info.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

/// The headers that each stand-in header mentions, by the stand-in's name.
using IncludesByStandIn = std::map<std::string, std::vector<std::string>, std::less<>>;

IncludesByStandIn stand_ins_of(const NvrtcJob& job) {
  IncludesByStandIn found;
  for (const NvrtcHeader& header : job.headers) {
    if (header.name.starts_with('.') || header.name.starts_with('/')) continue;
    std::vector<std::string>& names = found[header.name];
    for (HeaderName& mentioned : mentioned_headers(header.code)) names.push_back(std::move(mentioned.name));
  }
  return found;
}

/// The headers that `names` reach through the stand-ins, and that must be looked up on disk.
std::set<std::string> names_on_disk(std::vector<std::string> names, const IncludesByStandIn& stand_ins) {
  std::set<std::string> seen;
  while (!names.empty()) {
    const auto [name, is_new] = seen.insert(std::move(names.back()));
    names.pop_back();
    if (const auto own = stand_ins.find(*name); is_new && own != stand_ins.end())
      names.insert(names.end(), own->second.begin(), own->second.end());
  }
  std::erase_if(seen, [&](const std::string& name) { return stand_ins.contains(name); });
  return seen;
}

class ToolkitHeaderSearch {
public:
  ToolkitHeaderSearch(const Toolkit& toolkit, const IncludesByStandIn& stand_ins)
      : folders_(toolkit.include_dirs), stand_ins_(stand_ins) {}

  TrackedFiles run(const std::set<std::string>& names) && {
    for (const std::string& name : names) unread_.push_back({.header = {.name = name, .is_angled = true}});
    while (!unread_.empty()) {
      const Mention mention = std::move(unread_.back());
      unread_.pop_back();
      follow(mention);
    }
    TrackedFiles each_once;
    each_once.add(tracked_);
    return each_once;
  }

private:
  struct Mention {
    HeaderName header{};
    std::size_t folder = 0;  ///< The toolkit folder of the file that mentions the header.
    fs::path below{};
  };

  void follow(const Mention& mention) {
    const std::string& name = mention.header.name;
    if (!mention.header.is_angled && read(mention.folder, mention.below / name)) return;
    if (!searched_.insert(name).second) return;
    if (const auto own = stand_ins_.find(name); own != stand_ins_.end()) {
      for (const std::string& next : own->second) unread_.push_back({.header = {.name = next, .is_angled = true}});
      return;
    }
    for (std::size_t folder = 0; folder < folders_.size(); ++folder) {
      if (read(folder, name)) return;
    }
  }

  bool read(std::size_t folder, const fs::path& name) {
    const fs::path plain = name.lexically_normal();
    const auto [known, is_new] = exists_.try_emplace({folder, plain.native()}, false);
    if (!is_new) return known->second;
    const std::optional<std::string> text = tracked_.read(folders_[folder], plain.native());
    for (HeaderName& header : mentioned_headers(text ? std::string_view(*text) : ""))
      unread_.push_back({.header = std::move(header), .folder = folder, .below = plain.parent_path()});
    return known->second = text.has_value();
  }

  const std::vector<fs::path>& folders_;
  const IncludesByStandIn& stand_ins_;
  std::vector<Mention> unread_;
  std::set<std::string> searched_;
  std::map<std::pair<std::size_t, std::string>, bool> exists_;
  TrackedFiles tracked_;
};

}  // namespace

TrackedFiles toolkit_headers_of(const NvrtcJob& job, const Toolkit& toolkit, Cache& cache) {
  const IncludesByStandIn stand_ins = stand_ins_of(job);
  const std::set<std::string> names = names_on_disk(job.outside_headers, stand_ins);
  if (names.empty()) return {};

  std::string inputs = pack(names);
  for (const fs::path& folder : toolkit.include_dirs) pack_into(inputs, folder.native());
  for (const auto& [name, mentioned] : stand_ins) inputs += pack(name) + pack(mentioned);
  const CacheKey key{.subject = "toolkit headers",
                     .facts = {{"cukload", std::string(build_id())}, {"the includes", sha256(inputs)}}};
  TrackedFiles headers;
  if (cache.find(key, [&](std::string_view payload) { return unpack(payload, headers) && headers.unchanged(); }))
    return headers;
  headers = ToolkitHeaderSearch(toolkit, stand_ins).run(names);
  cache.store(key, pack(headers));
  return headers;
}

}  // namespace cukload::detail
