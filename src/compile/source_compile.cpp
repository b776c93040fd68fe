#include "compile/source_compile.hpp"

#include "compile/diagnostics.hpp"
#include "compile/type_probe.hpp"
#include "source/snapshot.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>

namespace cukload::detail {
namespace {

std::vector<std::string> nvrtc_options(const SourceRequest& request) {
  const CompileOptions& options = request.options;
  std::vector<std::string> words{"--std=" + options.standard};
  for (const std::string& define : options.defines) words.push_back("--define-macro=" + define);
  if (!request.unit.untracked_because().empty()) {
    for (const auto& folder : options.include_dirs) words.push_back("--include-path=" + folder.string());
  }
  for (const auto& folder : request.toolkit.include_dirs) words.push_back("--include-path=" + folder.string());
  if (options.debug) words.emplace_back("--device-debug");
  if (options.line_info && !options.debug) words.emplace_back("--generate-line-info");
  if (options.fast_math) words.emplace_back("--use_fast_math");
  if (options.max_registers != 0) words.push_back(fmt::format("--maxrregcount={}", options.max_registers));
  if (request.linkage == Linkage::relocatable) {
    words.emplace_back(options.lto ? "--dlink-time-opt" : "--relocatable-device-code=true");
  }
  words.insert(words.end(), options.flags.begin(), options.flags.end());
  return words;
}

NvrtcJob base_job(const SourceRequest& request) {
  const SourceTree& tree = *request.unit.tree();
  NvrtcJob job{.name = request.unit.name(),
               .options = nvrtc_options(request),
               .is_self_contained = request.unit.untracked_because().empty()};
  if (!job.is_self_contained) {
    job.code = tree.files.front().text;
    return job;
  }
  std::vector<NamedText> texts = snapshot(tree);
  job.code = std::move(texts.front().text);
  for (NamedText& header : std::span(texts).subspan(1)) {
    job.headers.push_back({.name = std::move(header.name), .code = std::move(header.text)});
  }
  return job;
}

/// "geo::fill<int>" for "fill<int>", if that is the only template of the name: kernels are found so too.
std::string qualified_instance(const std::string& typed, const Declarations& declared) {
  const std::size_t open = std::min(typed.find('<'), typed.size());
  const std::string name(trim(std::string_view(typed).substr(0, open)));
  std::set<std::string> meant;
  for (const DeclaredKernel& kernel : declared.kernels) {
    const std::string full = qualified_name(kernel.scope, kernel.name);
    if (full == name) return typed;
    if (kernel.is_template && full.ends_with("::" + name)) meant.insert(full);
  }
  return meant.size() == 1 ? *meant.begin() + typed.substr(open) : typed;
}

class SourceCompile {
public:
  SourceCompile(const SourceRequest& request, const RunNvrtc& run)
      : request_(request), run_(run), job_(base_job(request)) {
    for (const SourceFile& file : request.unit.tree()->files) find_declarations(lex(file.text), declared_);
    for (const std::string& typed : request.options.instantiate)
      instances_.push_back(qualified_instance(typed, declared_));
  }

  [[nodiscard]] Product run() const {
    TypeProbe probe = TypeProbe::before_compiling(declared_, instances_);
    NvrtcResult result = attempt(request_.target, probe);
    if (!result.succeeded && TypeProbe::caused(result.log)) {
      probe = {};
      result = attempt(request_.target, probe);
    }
    if (!result.succeeded) fail_to_compile(result.log);

    SourceFacts facts{
        .target = to_string(request_.target), .kernels = declared_.kernels, .types = answers(probe, result)};
    if (request_.linkage == Linkage::whole) ask_again(result.output, facts);
    Product product{.bytes = std::move(result.output),
                    .target = facts.target,
                    .compiler = "nvrtc",
                    .warnings = split_diagnostics(result.log)};
    std::erase_if(product.warnings, TypeProbe::caused);
    product.facts.push_back(std::move(facts));
    return product;
  }

private:
  [[nodiscard]] NvrtcResult attempt(const Target& target, const TypeProbe& probe) const {
    NvrtcJob job = job_;
    job.code += probe.code();
    job.options.insert(job.options.begin(), "--gpu-architecture=" + to_string(target));
    job.name_expressions = instances_;
    std::ranges::move(probe.name_expressions(), std::back_inserter(job.name_expressions));
    job.output = target.is_ptx ? NvrtcJob::Output::ptx : NvrtcJob::Output::cubin;
    if (request_.linkage == Linkage::relocatable && request_.options.lto) job.output = NvrtcJob::Output::lto_ir;
    return run_(job);
  }

  [[nodiscard]] std::vector<TypeAnswer> answers(const TypeProbe& probe, const NvrtcResult& result) const {
    const std::span names(result.lowered_names);
    return probe.answers(names.subspan(instances_.size()), names.first(instances_.size()));
  }

  /// The compiled code shows which kernels the first probe missed.
  void ask_again(const std::string& output, SourceFacts& facts) const {
    ImageState image = read_image(job_.name, output);
    annotate(image, facts);
    const TypeProbe probe = TypeProbe::for_untyped_kernels(image, declared_);
    if (probe.empty()) return;
    Target unassembled = request_.target;
    unassembled.is_ptx = true;
    if (const NvrtcResult result = attempt(unassembled, probe); result.succeeded) {
      std::ranges::move(answers(probe, result), std::back_inserter(facts.types));
    }
  }

  [[noreturn]] void fail_to_compile(std::string_view log) const {
    std::vector<std::string> diagnostics = split_diagnostics(log);
    // NVRTC reports a bad name expression several times over, in a file of its own making.
    const auto is_about_name = [](const std::string& text) { return text.starts_with("__nv_name_map"); };
    if (const auto first = std::ranges::find_if(diagnostics, is_about_name); first != diagnostics.end()) {
      const bool is_only_error = std::ranges::none_of(
          diagnostics, [&](const std::string& text) { return !is_about_name(text) && contains(text, " error"); });
      const std::string_view line = split(*first, '\n').front();
      if (is_only_error) {
        fail(ErrorCode::not_found, "can't instantiate {} from {}: {}", join(instances_, " and "), job_.name,
             trim(line.substr(line.find("error:") + std::string_view("error:").size())));
      }
      std::erase_if(diagnostics, is_about_name);
    }
    throw CompileError(fmt::format("can't compile {} for {}", job_.name, to_string(request_.target)),
                       join(diagnostics, "\n"));
  }

  const SourceRequest& request_;
  const RunNvrtc& run_;
  NvrtcJob job_;
  Declarations declared_;
  std::vector<std::string> instances_;
};

}  // namespace

Product compile_source(const SourceRequest& request, const RunNvrtc& run) { return SourceCompile(request, run).run(); }

SourceSurvey survey_source(const SourceRequest& request) {
  SourceSurvey survey;
  for (const SourceFile& file : request.unit.tree()->files) find_declarations(lex(file.text), survey.declared);
  return survey;
}

bool needs_device_runtime(std::string_view log) noexcept {
  return contains(log, "requires separate compilation") || contains(log, "required runtime APIs are not declared") ||
         contains(log, "Unresolved extern function 'cuda") || contains(log, "Unresolved extern function '__cudaCDP");
}

}  // namespace cukload::detail
