#include "compile/cache/cache.hpp"

#include "compile/compiler_state.hpp"
#include "output/console.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "verbs/verbs.hpp"

namespace cukload::cli {
namespace {

std::string in_words(const detail::FileTally& tally) {
  return fmt::format("{}, {}", detail::counted(tally.files, "file"), detail::byte_size(tally.bytes));
}

Json as_json(const detail::FileTally& tally) { return Json().set("files", tally.files).set("bytes", tally.bytes); }

}  // namespace

void manage_cache(const Options& options, Json& document) {
  const Compiler compiler;
  detail::Cache& cache = *detail::Access::state(compiler)->cache();
  std::optional<detail::FileTally> removed;
  if (options.cache_action == CacheAction::prune) removed = cache.prune();
  if (options.cache_action == CacheAction::clear) removed = cache.clear();
  const detail::CacheUsage usage = cache.usage();
  const std::uint64_t bytes = usage.entries.bytes + usage.side_files.bytes + usage.leftovers.bytes;

  if (options.json) {
    document.set("folder", usage.folder.empty() ? Json() : Json(usage.folder.string()));
    document.set("bytes", bytes).set("limit_bytes", usage.bound).set("entries", as_json(usage.entries));
    document.set("precompiled_headers", as_json(usage.side_files)).set("leftovers", as_json(usage.leftovers));
    if (removed) document.set("removed", as_json(*removed));
  } else {
    if (removed) print(fmt::format("Removed {}.\n\n", in_words(*removed)));
    print_heading(usage.folder.empty() ? "There is no cache folder; set CUKLOAD_CACHE_DIR" : usage.folder.string());
    print(
        table({{"entries", in_words(usage.entries)},
               {"precompiled headers", in_words(usage.side_files)},
               {"leftovers", in_words(usage.leftovers)},
               {"in all", fmt::format("{} of at most {}", detail::byte_size(bytes), detail::byte_size(usage.bound))}}));
  }

  const std::optional<std::string> trouble = cache.take_warning();
  if (options.cache_action == CacheAction::clear && usage.entries.files + usage.side_files.files > 0) {
    detail::fail(ErrorCode::io, "{} is not empty: {}", usage.folder.string(),
                 trouble.value_or("it is read-only, or another process is filling it"));
  }
  if (trouble) print_diagnostic("warning", *trouble);
}

}  // namespace cukload::cli
