#include "compile/nvcc/nvcc_compile.hpp"

#include "compile/diagnostics.hpp"
#include "compile/nvcc/headers_read.hpp"
#include "compile/nvcc/nvcc_log.hpp"
#include "compile/nvcc/staging.hpp"
#include "compile/signatures/type_probe.hpp"
#include "compile/spill_log.hpp"
#include "image/names/cxx_type.hpp"
#include "source/text_patterns.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/os/wall_clock.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view instances_file = "__cukload_instances";

/// Unsets the variables that would change the result without changing the cache key, or make gcc write extra files. The
/// flags and folders from such variables are already among the staged options.
std::vector<std::string> environment_for(const Nvcc& nvcc, const StagedSource& staged) {
  std::vector<std::string> changes{
      "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",   "NVCC_CCBIN",          "NV_NVVM_VERSION",
      "INCLUDES",           "SYSTEM_INCLUDES",     "CUDAFE_FLAGS",        "NVVM_FLAGS",
      "PTXAS_FLAGS",        "OCG_FLAGS",           "MAKEFLAGS",           "GCC_EXEC_PREFIX",
      "COMPILER_PATH",      "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "LC_ALL=C"};
  if (environment("NVCC_CCBIN")) changes.push_back("NVCC_CCBIN=" + nvcc.host_compiler.string());
  changes.insert(changes.end(), staged.environment.begin(), staged.environment.end());
  return changes;
}

std::string answer_scope(std::size_t index) { return fmt::format("__cukload_probe_{}_", index); }

/// nvcc can't report the mangled name of an expression, as NVRTC can. It can list every device function, even an unused
/// one that the code omits, so each name expression becomes such a function.
std::string probe_functions(const TypeProbe& probe, std::span<const std::string> instances) {
  if (probe.empty()) return {};
  std::string code = probe.code();
  const std::vector<std::string> expressions = probe.name_expressions();
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    code += fmt::format(
        "namespace {} {{ template <class> __device__ void __signature() {{}} "
        "template __device__ void __signature{}(); }}\n",
        answer_scope(i), expressions[i].substr(expressions[i].find('<')));
  }
  for (std::size_t i = 0; i < instances.size(); ++i) {
    code += fmt::format(
        "namespace {0} {{ template <class __T, __T> __device__ void __signature() {{}} "
        "template __device__ void __signature<decltype(&{1}), &{1}>(); }}\n",
        answer_scope(expressions.size() + i), instances[i]);
  }
  return code;
}

std::vector<std::string> lowered_names(std::string_view listing, std::size_t count) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string scope = answer_scope(i);
    const std::size_t at = listing.find(fmt::format("_ZN{}{}", scope.size(), scope));
    names.emplace_back(leading_word(listing.substr(std::min(at, listing.size()))));
  }
  return names;
}

/// The kernel or variable whose address is a template argument of the function `answer`.
std::string symbol_in(std::string_view answer, const ImageState& image) {
  const std::string text = demangle(answer).value_or("");
  for (const KernelInfo& kernel : image.kernels) {
    if (contains(text, fmt::format(", &({})>", demangle(kernel.symbol).value_or("")))) return kernel.symbol;
  }
  for (const GlobalInfo& global : image.globals) {
    const std::string name = demangle(global.symbol).value_or("");
    if (contains(text, fmt::format(", &({})>", name)) || contains(text, fmt::format(", &{} >", name)))
      return global.symbol;
  }
  return {};
}

bool is_about_instance(const std::string& diagnostic) { return diagnostic.starts_with(instances_file); }

/// Whether a flag keeps unused functions in the code, which would include the probe's functions.
bool keeps_functions(std::string_view flag) {
  return contains(flag, "device-debug") || contains(flag, "relocatable") || contains(flag, "keep-device") ||
         contains(flag, "extensible");
}

/// `-ccbin` isn't honoured, because a comment in a source could then name any program to run.
void refuse_other_host_compiler(const Nvcc& nvcc, const SourceRequest& request, const DeviceSource& source) {
  const std::string in_use = std::filesystem::path(environment("NVCC_CCBIN").value_or("")).filename();
  for (const std::string& flag : request.settings().host_flags) {
    if (!flag.starts_with("-ccbin=") || flag == "-ccbin=" + in_use) continue;
    for (const std::string& difference : source.differences(request.has_headers_on_disk())) {
      if (!contains(difference, flag)) continue;
      fail(ErrorCode::bad_option, "{}, but cukload runs nvcc with {}; name the host compiler in NVCC_CCBIN", difference,
           nvcc.host_compiler.string());
    }
  }
}

class NvccCompile {
public:
  NvccCompile(const Nvcc& nvcc, const SourceRequest& request, const DeviceSource& source)
      : nvcc_(nvcc),
        request_(request),
        source_(source),
        declared_(source.declarations()),
        staged_(stage(request, source.host(), workspace_)) {
    // Taking its address in host code instantiates a kernel. The blank line ends a last line with a backslash.
    for (const std::string& typed : request.options.instantiate) {
      instances_.push_back(qualified_instance(typed, declared_));
      staged_.code += fmt::format("\n\n#line 1 \"{0}\"\nvoid* {0}_{1} = (void*)&{2};", instances_file,
                                  instances_.size(), instances_.back());
    }
    if (request.compiled_text != nullptr) *request.compiled_text = staged_.headers + staged_.code;
  }

  [[nodiscard]] Artifact run() {
    const TypeProbe probe = TypeProbe::before_compiling(declared_, instances_);
    // Relocatable and debug code would keep the probe's functions, so for such code the probe gets a separate run.
    const bool is_whole = request_.linkage == Linkage::whole;
    bool probes_in_same_run =
        is_whole && !request_.options.debug && std::ranges::none_of(request_.settings().for_nvcc, keeps_functions);
    const double started_at = wall_seconds();
    Attempt latest = attempt(output_words(), probes_in_same_run ? probe : TypeProbe());
    while (relax_options(latest) ||
           (latest.output.empty() && only_probe_failed(latest) && std::exchange(probes_in_same_run, false))) {
      latest = attempt(output_words(), probes_in_same_run ? probe : TypeProbe());
    }
    track_headers(latest, started_at);
    const std::string log = join(latest.diagnostics, "\n");
    drop_spill_log(latest.diagnostics, request_);
    if (latest.output.empty()) fail_to_compile(latest);

    SourceFacts facts{.target = to_string(request_.target),
                      .kernels = declared_.kernels,
                      .enumerators = declared_.enumerators,
                      .variables = declared_.variables};
    if (probes_in_same_run) {
      read_answers(probe, latest.output, facts);
    } else {
      run_probe(probe, facts);
    }
    if (needs_spill_log(request_)) facts.spills = read_spill_log(log, latest.output);
    if (is_whole) {
      ImageState image = read_image(request_.unit.name(), latest.output);
      annotate(image, facts);
      run_probe(TypeProbe::for_untyped_kernels(image, declared_), facts);
    }
    std::erase_if(latest.diagnostics, TypeProbe::caused);
    drop_warnings_under(latest.diagnostics, request_.quiet_folders());
    Artifact artifact{.bytes = std::move(latest.output),
                      .target = facts.target,
                      .compiler = "nvcc",
                      .warnings = std::move(latest.diagnostics),
                      .notes = source_.notes()};
    // Drop the notes about skipped headers: nvcc found every header, except those that the user left out.
    std::erase_if(artifact.notes, [](const std::string& note) { return !note.starts_with("host code"); });
    artifact.facts.push_back(std::move(facts));
    return artifact;
  }

private:
  struct Attempt {
    int status = 0;
    std::vector<std::string> diagnostics{};
    std::string output{};                ///< Empty if nvcc failed.
    std::vector<std::string> folders{};  ///< The folders that were searched for headers.
  };

  /// Adds an option, or defines the macros later, if that lets nvcc accept code that NVRTC accepts. Each change is made
  /// only once, and only after a failure. Returns whether anything changed.
  bool relax_options(const Attempt& latest) {
    bool has_changed = false;
    for (const char* flag : {"--expt-relaxed-constexpr", "--extended-lambda"}) {
      const auto names_it = [&](const std::string& text) { return contains(text, flag); };
      if (std::ranges::none_of(latest.diagnostics, names_it) || std::ranges::any_of(staged_.words, names_it)) continue;
      staged_.words.emplace_back(flag);
      has_changed = true;
    }
    const std::string_view error = first_error(latest.diagnostics);
    const auto is_in = [&](const SourceFile& file) { return error.starts_with(file.label + ':'); };
    if (error.empty() || staged_.late_macro_words.empty() || !is_source_error(error) ||
        std::ranges::any_of(request_.unit.tree()->files, is_in))
      return has_changed;
    staged_.macro_words = std::exchange(staged_.late_macro_words, {});
    return true;
  }

  [[nodiscard]] std::string architecture(bool is_virtual) const {
    Target arch = request_.arch();
    const bool is_older = arch != request_.target;
    arch.is_ptx = is_virtual || is_older;
    if (is_virtual || !is_older) return "-arch=" + to_string(arch);
    return fmt::format("-gencode=arch={},code={}", to_string(arch), to_string(request_.target));
  }

  [[nodiscard]] std::vector<std::string> output_words() const {
    const bool is_relocatable = request_.linkage == Linkage::relocatable;
    // nvcc 12.4 has no -ltoir, but every version keeps the LTO-IR that it puts in a fatbin.
    if (is_relocatable && request_.options.lto) {
      Target arch = request_.arch();
      arch.is_ptx = false;
      return {"-fatbin", "-dlto", "-rdc=true", "-arch=" + to_string(arch)};
    }
    std::vector<std::string> words{request_.target.is_ptx ? "-ptx" : "-cubin", architecture(request_.target.is_ptx)};
    if (is_relocatable) words.emplace_back("-rdc=true");
    if (needs_spill_log(request_)) words.emplace_back("-Xptxas=-v");
    return words;
  }

  [[nodiscard]] Attempt attempt(const std::vector<std::string>& output, const TypeProbe& probe) const {
    workspace_.write(staged_.file, staged_.code + probe_functions(probe, instances_) + "\n\n");
    fs::remove_all(workspace_ / "kept");
    workspace_.write("kept/output", "");
    std::vector<std::string> words{nvcc_.program, "--keep",     "--keep-dir=kept", "-o",
                                   "kept/output", staged_.file, "-Xcompiler",      "-Xpreprocessor,-v"};
    // gcc would quote whichever file a `#line` names.
    const bool is_clang = contains(nvcc_.host_compiler.filename().native(), "clang");
    if (!is_clang) words.insert(words.end(), {"-Xcompiler", "-fno-diagnostics-show-caret"});
    if (!probe.empty()) {
      // cicc writes the list of functions only if the other two files are requested too. For a cubin, nvcc makes the
      // same request, and its own names win.
      words.insert(words.end(), {"-Xcicc",
                                 "--gen_device_file_name=kept/functions.gpu,"
                                 "--gen_c_file_name=kept/host.c,--stub_file_name=kept/stubs.c"});
    }
    for (const auto* more : {&output, &staged_.macro_words, &staged_.words})
      words.insert(words.end(), more->begin(), more->end());
    ProcessResult result = workspace_.run({.words = std::move(words), .environment = environment_for(nvcc_, staged_)},
                                          request_.stop, "compiling " + request_.unit.name());
    const bool is_lto = std::ranges::find(output, "-dlto") != output.end();
    std::vector<std::string> folders = take_search_folders(result.err);
    return {.status = result.status,
            .diagnostics = read_nvcc_log(result.err, *request_.unit.tree(), staged_.aliases),
            .output = result.status == 0 ? kept_file(is_lto ? ".ltoir" : "output") : "",
            .folders = std::move(folders)};
  }

  /// The file with that ending among those that nvcc left; empty if there is none.
  [[nodiscard]] std::string kept_file(std::string_view ending) const {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(workspace_ / "kept", ignored)) {
      if (entry.path().native().ends_with(ending)) return read_file(entry.path());
    }
    return {};
  }

  void track_headers(const Attempt& latest, double started_at) const {
    if (!request_.tracks_headers) return;
    std::vector<std::string> sought = outside_headers(*request_.unit.tree(), {});
    sought.emplace_back("cuda_runtime.h");
    for (const std::string& text : latest.diagnostics) {
      if (std::optional<std::string> header = header_not_found(text)) sought.push_back(std::move(*header));
    }
    const TrackedFiles headers = headers_read(kept_file(".ii"), latest.folders, staged_, sought);
    request_.dependencies.add(headers);
    request_.dependencies.add(source_.host().tracked());
    // If a header changed during the compile, nvcc may have read the old text. A time in the future comes from a file
    // server's wrong clock, and is ignored.
    if (headers.last_change() >= started_at && headers.last_change() <= wall_seconds())
      request_.dependencies.prevent_reuse();
  }

  /// Adds the probe's answers, from the run that made `output`.
  void read_answers(const TypeProbe& probe, const std::string& output, SourceFacts& facts) const {
    if (probe.empty()) return;
    const std::size_t types = probe.name_expressions().size();
    const std::vector<std::string> names = lowered_names(kept_file(".gpu"), types + instances_.size());
    std::vector<std::string> symbols;
    if (!instances_.empty()) {
      const ImageState image = read_image(request_.unit.name(), output);
      for (std::size_t i = 0; i < instances_.size(); ++i) {
        symbols.push_back(symbol_in(names[types + i], image));
        if (!symbols.back().empty())
          facts.instances.push_back({.asked_as = request_.options.instantiate[i], .symbol = symbols.back()});
      }
    }
    std::ranges::move(probe.answers(names, symbols), std::back_inserter(facts.types));
  }

  void run_probe(const TypeProbe& probe, SourceFacts& facts) const {
    if (probe.empty()) return;
    std::vector<std::string> words{"-ptx", architecture(true)};
    if (request_.linkage == Linkage::relocatable) words.emplace_back("-rdc=true");
    if (const Attempt asked = attempt(words, probe); !asked.output.empty()) read_answers(probe, asked.output, facts);
  }

  static bool only_probe_failed(const Attempt& failed) {
    const auto is_users = [](const std::string& text) { return is_error(text) && !TypeProbe::caused(text); };
    return std::ranges::any_of(failed.diagnostics, TypeProbe::caused) &&
           std::ranges::none_of(failed.diagnostics, is_users);
  }

  [[noreturn]] void fail_to_compile(Attempt& failed) const {
    const std::string& name = request_.unit.name();
    std::vector<std::string>& diagnostics = failed.diagnostics;
    std::erase_if(diagnostics, TypeProbe::caused);
    const std::string line(first_line(first_error(diagnostics)));
    if ((contains(line, "cannot execute") && contains(line, "cc1plus")) || contains(line, "host_config.h") ||
        contains(line, "host compiler")) {
      fail(ErrorCode::unavailable, "nvcc can't work with {}: {}; name another host compiler in NVCC_CCBIN",
           nvcc_.host_compiler.string(), line);
    }
    if (line.starts_with("nvcc fatal")) {
      fail(contains(line, "architecture") ? ErrorCode::wrong_target : ErrorCode::bad_option, "can't compile {}: {}",
           name, line);
    }
    if (!is_source_error(line)) {
      fail(ErrorCode::compiler_crashed, "nvcc ended with status {}{} while compiling {}{}{}", failed.status,
           failed.status > 128 && failed.status < 160 ? ", for " + signal_name(failed.status - 128) + "," : "", name,
           diagnostics.empty() ? "" : ":\n", join(diagnostics, "\n"));
    }
    if (is_about_instance(line)) {
      fail(ErrorCode::not_found, "can't instantiate {} from {}: {}", join(instances_, " and "), name,
           trim(line.substr(line.find(':', line.find("error")) + 1)));
    }
    std::erase_if(diagnostics, is_about_instance);
    if (const std::optional<std::string> header = header_not_found(line)) {
      diagnostics.push_back(fmt::format(
          "note: add its folder with -I, or, if it holds only host code, leave it out with --without-header {}",
          *header));
    }
    throw CompileError(fmt::format("can't compile {} for {}", name, to_string(request_.target)),
                       join(diagnostics, "\n"));
  }

  const Nvcc& nvcc_;
  const SourceRequest& request_;
  const DeviceSource& source_;
  const Declarations& declared_;
  Workspace workspace_;
  StagedSource staged_;
  std::vector<std::string> instances_;
};

}  // namespace

Artifact compile_with_nvcc(const Nvcc& nvcc, const SourceRequest& request, const DeviceSource& source) {
  refuse_other_host_compiler(nvcc, request, source);
  return NvccCompile(nvcc, request, source).run();
}

}  // namespace cukload::detail
