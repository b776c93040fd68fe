#include "compile/nvrtc/nvrtc_job.hpp"

#include "compile/diagnostics.hpp"
#include "compile/spill_log.hpp"
#include "source/embedding.hpp"
#include "source/live_code.hpp"
#include "source/macro_name.hpp"
#include "source/macros.hpp"
#include "source/text_patterns.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

/// The user's folders in which NVRTC must seek headers itself.
std::vector<std::filesystem::path> folders_on_disk(const SourceRequest& request) {
  if (!request.has_headers_on_disk()) return {};
  std::vector<std::filesystem::path> folders = request.settings().include_dirs;
  // NVRTC takes the source's own folder from its label.
  const std::filesystem::path own = std::filesystem::path(request.unit.name()).parent_path();
  if (label_for(own.native()) != own.native()) folders.insert(folders.begin(), own);
  if (!request.settings().pre_includes.empty()) folders.emplace_back(".");
  return folders;
}

/// NVRTC names a header that it read from disk by its path.
std::string with_labels(std::string log, const SourceRequest& request) {
  for (const std::filesystem::path& folder : folders_on_disk(request)) {
    const std::string& path = folder.native();
    const std::string label = label_for(path);
    if (label != path) log = replaced(std::move(log), path, label);
  }
  return log;
}

std::vector<std::string> nvrtc_options(const SourceRequest& request, const std::vector<std::string>& defines) {
  const CompileOptions& options = request.options;
  const CompileSettings& settings = request.settings();
  std::vector<std::string> words{fmt::format("--std={}", settings.language_standard()), "--device-int128"};
  if (request.arch().number >= 100) words.emplace_back("--device-float128");
  for (const std::string& name : settings.undefines) words.push_back("--undefine-macro=" + name);
  for (const std::string& define : defines) words.push_back("--define-macro=" + define);
  for (const auto& folder : folders_on_disk(request)) words.push_back("--include-path=" + folder.string());
  for (const auto& folder : request.toolkit.include_dirs) words.push_back("--include-path=" + folder.string());
  if (request.has_headers_on_disk()) {
    for (const auto& folder : settings.later_dirs()) words.push_back("--include-path=" + folder.string());
  }
  if (options.debug) words.emplace_back("--device-debug");
  if (options.line_info && !options.debug) words.emplace_back("--generate-line-info");
  if (options.fast_math) words.emplace_back("--use_fast_math");
  if (options.max_registers != 0) words.push_back(fmt::format("--maxrregcount={}", options.max_registers));
  if (request.linkage == Linkage::relocatable) {
    words.emplace_back(options.lto ? "--dlink-time-opt" : "--relocatable-device-code=true");
  }
  if (needs_spill_log(request)) words.emplace_back("--ptxas-options=-v");
  for (const std::string& option : settings.ptxas_options) words.push_back("--ptxas-options=" + option);
  words.insert(words.end(), settings.for_nvrtc.begin(), settings.for_nvrtc.end());
  return words;
}

/// `file` is the header's original, or null if cukload wrote the header.
NvrtcHeader header_for(NamedText text, const SourceFile* file, const SourceTree& tree) {
  NvrtcHeader header{.name = std::move(text.name), .code = std::move(text.text)};
  if (file == nullptr || file->content->names_the_time || file->content->names_the_source) return header;
  header.digest = std::move(text.digest);
  for (const Include& include : file->includes) {
    for (const IncludeTarget& target : include.targets) {
      if (target.file) header.includes.push_back(tree.files[*target.file].label);
    }
  }
  return header;
}

}  // namespace

void add_library_headers(NvrtcJob& job, const SourceRequest& request) {
  std::set<std::string> taken;
  if (!request.unit.library_headers().empty()) {
    for (const NvrtcHeader& header : job.headers) taken.insert(header.name);
  }
  for (NamedText& header : library_headers_for_nvrtc(request.unit.library_headers())) {
    if (taken.contains(header.name)) continue;
    job.headers.push_back({.name = std::move(header.name),
                           .code = std::move(header.text),
                           .digest = request.unit.embedding()->library_digest});
  }
}

NvrtcJob nvrtc_job(const SourceRequest& request, std::vector<NamedText> files,
                   const std::vector<std::string>& defines) {
  if (const std::string& flag = request.settings().only_for_nvcc; !flag.empty()) {
    fail(ErrorCode::bad_option, "NVRTC has no {}; leave it out, or compile {} with nvcc", flag, request.unit.name());
  }
  NvrtcJob job{.name = files.front().name,
               .options = nvrtc_options(request, defines),
               .is_self_contained = !request.has_headers_on_disk(),
               .quiet_folders = request.quiet_folders()};
  const SourceTree& tree = *request.unit.tree();
  const std::vector<std::size_t>& pre_included = tree.pre_included;
  for (const std::size_t file : pre_included) job.options.push_back("--pre-include=" + files[file].name);
  std::string shown;
  const std::vector<Reach> reach =
      request.compiled_text != nullptr ? LiveCode(*request.unit.tree()).reach() : std::vector<Reach>();
  for (std::size_t i = 0; i < files.size(); ++i) {
    const SourceFile* file = i < tree.files.size() ? &tree.files[i] : nullptr;
    const bool is_on_disk = i > 0 && file != nullptr && file->name_in_memory.empty();
    if (is_on_disk && !job.is_self_contained && std::ranges::count(pre_included, i) == 0) continue;
    if (request.compiled_text != nullptr && (i >= reach.size() || reach[i] == Reach::included))
      shown += fmt::format("#line 1 \"{}\"\n{}\n", files[i].name, files[i].text);
    if (i > 0) job.headers.push_back(header_for(std::move(files[i]), file, tree));
  }
  job.code = std::move(files.front().text);
  if (request.compiled_text != nullptr) *request.compiled_text = job.headers.empty() ? job.code : shown;
  return job;
}

void pre_include(NvrtcJob& job, NvrtcHeader header) {
  const auto first =
      std::ranges::find_if(job.options, [](const std::string& word) { return word.starts_with("--pre-include="); });
  job.options.insert(first, "--pre-include=" + header.name);
  job.headers.push_back(std::move(header));
}

void define_macros_late(NvrtcJob& job) {
  std::string lines;
  std::vector<std::string> kept;
  for (const std::string& option : job.options) {
    constexpr std::string_view start = "--define-macro=";
    const std::string define = option.starts_with(start) ? option.substr(start.size()) : "";
    if (define.empty() || configures_runtime(define)) {
      kept.push_back(option);
    } else {
      lines += fmt::format("#undef {}\n{}\n", macro_name(define), define_directive(define));
    }
  }
  job.options = std::move(kept);
  // The macros come after cukload's prelude, and before the headers of `-include`.
  const auto is_users = [](const std::string& word) {
    return word.starts_with("--pre-include=") && !contains(word, "=__cukload");
  };
  job.options.emplace(std::ranges::find_if(job.options, is_users), "--pre-include=__cukload_macros.h");
  job.headers.push_back({.name = "__cukload_macros.h", .code = std::move(lines)});
}

std::vector<std::string> nvrtc_diagnostics(std::string_view log, const SourceRequest& request) {
  std::vector<std::string> diagnostics = split_diagnostics(with_labels(std::string(log), request));
  drop_spill_log(diagnostics, request);
  // ptxas gets a second target option if the target is newer than the source's architecture, and warns about that.
  std::erase_if(diagnostics,
                [](const std::string& text) { return contains(text, "redefinition for option 'gpu-name'"); });
  return diagnostics;
}

}  // namespace cukload::detail
