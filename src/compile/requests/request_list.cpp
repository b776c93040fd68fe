#include "compile/requests/request_list.hpp"

#include <cukload/detail/embedded.hpp>

#include "compile/inputs/embedded.hpp"
#include "source/source_state.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/hash.hpp"
#include "support/os/file.hpp"
#include "support/serialise.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

namespace cukload::detail {
namespace {

// The mark is followed by the SHA-256 of the rest, and then by a packed `SavedList`. Users store these files, so
// changing a field needs a new version.
constexpr std::string_view list_name = "cukload requests ";
constexpr std::string_view list_mark = "cukload requests 1\n";
constexpr std::size_t digest_length = 64;

struct SavedSource {
  enum class Kind : std::uint8_t { text, file, embedded };

  Kind kind = Kind::text;
  std::string name{};
  std::string content{};  ///< Empty for a file.

  static auto fields(auto& self) { return std::tie(self.kind, self.name, self.content); }
};

struct SavedRequest {
  std::uint64_t source = 0;  ///< An index into the list's sources.
  std::string name{};
  std::vector<std::string> defines{};
  std::vector<NamedText> headers{};
  std::vector<std::string> flags{};
  std::vector<std::string> instantiate{};

  static auto fields(auto& self) {
    return std::tie(self.source, self.name, self.defines, self.headers, self.flags, self.instantiate);
  }
};

struct SavedList {
  std::vector<SavedSource> sources{};
  std::vector<SavedRequest> requests{};

  static auto fields(auto& self) { return std::tie(self.sources, self.requests); }
};

SavedSource saved_form(const Source& source) {
  const SourceState& state = *Access::state(source);
  if (state.embedding)
    return {.kind = SavedSource::Kind::embedded, .name = state.name, .content = pack_embedding(*state.embedding)};
  // A source has a cost for reading only if it came from a file.
  if (state.costs.has(Phase::read)) return {.kind = SavedSource::Kind::file, .name = state.name};
  return {.name = state.name, .content = state.code};
}

Source restored(const SavedSource& saved, FrozenInputs& files) {
  if (saved.kind == SavedSource::Kind::file) return files.source(saved.name);
  return saved.kind == SavedSource::Kind::embedded ? embedded_source(saved.content)
                                                   : Source::text(saved.name, saved.content);
}

SavedList unpacked_list(const std::filesystem::path& file) {
  const std::string bytes = read_file(file);
  if (!bytes.starts_with(list_mark)) {
    fail(ErrorCode::bad_option, "{} is {}", file.string(),
         bytes.starts_with(list_name) ? "a list of requests from a newer cukload; save the list again"
                                      : "not a list that KernelCache::save_requests wrote");
  }
  const std::string_view rest = std::string_view(bytes).substr(list_mark.size());
  const std::string_view packed = rest.substr(std::min(digest_length, rest.size()));
  SavedList list;
  const auto lacks_source = [&](const SavedRequest& request) { return request.source >= list.sources.size(); };
  if (!rest.starts_with(sha256(packed)) || !unpack(packed, list) || std::ranges::any_of(list.requests, lacks_source))
    fail(ErrorCode::bad_option, "the list of requests in {} is damaged; save the list again", file.string());
  return list;
}

}  // namespace

void write_request_list(const std::filesystem::path& file, std::span<const KernelRequest> requests) {
  SavedList list;
  std::map<std::string_view, std::size_t> source_indices;
  for (const KernelRequest& request : requests) {
    const auto [index, is_new] = source_indices.try_emplace(Access::state(request.source)->digest, list.sources.size());
    if (is_new) list.sources.push_back(saved_form(request.source));
    SavedRequest& saved = list.requests.emplace_back(SavedRequest{.source = index->second,
                                                                  .name = request.name,
                                                                  .defines = request.defines,
                                                                  .flags = request.flags,
                                                                  .instantiate = request.instantiate});
    for (const Header& header : request.headers) saved.headers.push_back({.name = header.name, .text = header.text});
  }
  const std::string packed = pack(list);
  write_file(file, std::string(list_mark) + sha256(packed) + packed);
}

std::vector<KernelRequest> read_request_list(const std::filesystem::path& file, FrozenInputs& files,
                                             std::vector<std::string>& errors) {
  SavedList list = unpacked_list(file);
  std::vector<std::optional<Source>> sources;
  for (const SavedSource& saved : list.sources) {
    try {
      sources.emplace_back(restored(saved, files));
    } catch (const Error& error) {
      sources.emplace_back();
      errors.emplace_back(error.what());
    }
  }

  std::vector<KernelRequest> requests;
  for (SavedRequest& saved : list.requests) {
    const std::optional<Source>& source = sources[saved.source];
    if (!source) continue;
    KernelRequest& request = requests.emplace_back(KernelRequest{.source = *source,
                                                                 .name = std::move(saved.name),
                                                                 .defines = std::move(saved.defines),
                                                                 .flags = std::move(saved.flags),
                                                                 .instantiate = std::move(saved.instantiate)});
    for (NamedText& header : saved.headers) request.headers.push_back({std::move(header.name), std::move(header.text)});
  }
  return requests;
}

}  // namespace cukload::detail
