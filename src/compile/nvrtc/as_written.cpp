#include "compile/nvrtc/as_written.hpp"

#include "compile/diagnostics.hpp"
#include "compile/nvrtc/nvrtc_job.hpp"
#include "source/outline.hpp"
#include "source/text_patterns.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace cukload::detail {
namespace {

constexpr std::string_view nvrtc_macro = "__CUDACC_RTC__";

bool defines_main(const SourceFile& file) {
  if (!file.content->mentions_main) return false;
  const std::vector<Token> tokens = lex(file.text);
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i].is_word() && tokens[i + 1].is("main") && tokens[i + 2].is("(")) return true;
  }
  return false;
}

bool launches_kernel(std::string_view text) {
  const std::vector<Token> tokens = lex(text);
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const bool has_chevrons = tokens[i].is("<") && tokens[i + 1].is("<") && tokens[i + 2].is("<") &&
                              (i == 0 || !tokens[i - 1].is("operator"));
    if (has_chevrons || tokens[i].text.starts_with("cudaLaunchKernel")) return true;
  }
  return false;
}

/// Ignores conditionals. A launch in a header doesn't count, since libraries for NVRTC have such launches too.
bool has_host_program(const SourceTree& tree) {
  return launches_kernel(tree.files.front().text) || std::ranges::any_of(tree.files, defines_main);
}

bool mentions_nvrtc(const SourceTree& tree) {
  return std::ranges::any_of(tree.files, [](const SourceFile& file) { return file.content->mentions_nvrtc; });
}

bool has_unannotated_header_function(std::span<const Entity> entities, const Preprocessed& text) {
  const auto is_in_header = [&](const Entity& entity) {
    return entity.is_unannotated_function() && text.sites[text.tokens[entity.tokens.begin].site].file != 0;
  };
  return std::ranges::any_of(entities, is_in_header) ||
         std::ranges::any_of(text.summaries, &HeaderSummary::has_unannotated_function);
}

}  // namespace

AsWritten::AsWritten(const SourceRequest& request)
    : request_(request),
      host_(request.environment(HostEnvironment::Mode::bare_nvrtc)),
      text_(preprocess(*request.unit.tree(), host_, request.settings().defines, request.header_summaries)) {}

bool AsWritten::tests_for_nvrtc() const {
  return std::ranges::count(text_.tested, nvrtc_macro) > 0 ||
         std::ranges::any_of(text_.summaries, &HeaderSummary::tests_for_nvrtc);
}

bool AsWritten::may_be_for_nvrtc(const SourceTree& tree) { return mentions_nvrtc(tree) && !has_host_program(tree); }

NvrtcJob AsWritten::job() const {
  const std::vector<std::string>& without = request_.options.without_headers;
  const auto substitute = [&](const Include& include, const std::string& name) -> std::optional<std::string> {
    const bool is_named = matches_any(without, name);
    if (include.is_probe || !is_named || host_.role(name) == HeaderRole::toolkit) return std::nullopt;
    return std::string(omitted_header);
  };
  const SourceTree& tree = *request_.unit.tree();
  const SnapshotChanges changes{
      .outside = substitute, .keeps_own_includes = request_.has_headers_on_disk(), .offers_system_headers = true};
  NvrtcJob made = nvrtc_job(request_, snapshot(tree, changes), request_.settings().defines);
  made.outside_headers = outside_headers(tree, changes);
  if (!without.empty()) made.headers.push_back({.name = std::string(omitted_header)});
  return made;
}

Artifact AsWritten::compile(const RunNvrtc& run) const {
  const std::vector<Entity> entities = outline(text_.tokens);
  Declarations declared;
  for (const SharedHeaderSummary& summary : text_.summaries) declared.add(summary->declarations);
  declared.add(find_declarations(text_.tokens, entities));
  NvrtcCompile nvrtc(request_, declared, run);

  const bool may_add_default_device = !request_.settings().is_for_nvrtc && mentions_nvrtc(*request_.unit.tree());
  bool has_default_device = false;
  const auto add_default_device = [&] { return may_add_default_device && !std::exchange(has_default_device, true); };
  // Check this first, since a failed compile would double the time.
  if (has_unannotated_header_function(entities, text_)) add_default_device();
  while (true) {
    NvrtcJob next = job();
    if (has_default_device) next.options.emplace_back("--device-as-default-execution-space");
    NvrtcResult result = nvrtc.attempt(std::move(next));
    std::vector<std::string> diagnostics = nvrtc_diagnostics(result.log, request_);
    if (result.succeeded) return nvrtc.artifact(std::move(result), std::move(diagnostics));

    const std::string_view error = first_error(diagnostics);
    const std::string_view line = first_line(error);
    const bool needs_default_device =
        contains(line, "-default-device") && !line.starts_with(request_.unit.tree()->files.front().label + ':');
    const bool blames_probe = TypeProbe::caused(error);
    if (!(needs_default_device && add_default_device()) && !(blames_probe && nvrtc.drop_probe())) {
      if (contains(line, "open source file")) {
        diagnostics.emplace_back(
            "note: add the header's folder with -I, or, if it holds only host code, leave it out with "
            "--without-header");
      }
      std::erase_if(diagnostics, TypeProbe::caused);
      nvrtc.fail_with(std::move(diagnostics));
    }
  }
}

}  // namespace cukload::detail
