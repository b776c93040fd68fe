#include "compile/nvcc/nvcc_compile.hpp"

#include "compile/diagnostics.hpp"
#include "compile/nvcc/nvcc_log.hpp"
#include "compile/nvcc/staging.hpp"
#include "compile/spill_log.hpp"
#include "compile/type_probe.hpp"
#include "support/fail.hpp"
#include "support/file.hpp"
#include "support/first_line.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view instances_file = "__cukload_instances";

/// Takes away whatever would change the result behind the cache's back, or make gcc write elsewhere.
std::vector<std::string> environment_for(const Nvcc& nvcc) {
  std::vector<std::string> changes{"NVCC_PREPEND_FLAGS",
                                   "NVCC_APPEND_FLAGS",
                                   "NVCC_CCBIN",
                                   "NV_NVVM_VERSION",
                                   "INCLUDES",
                                   "SYSTEM_INCLUDES",
                                   "CUDAFE_FLAGS",
                                   "NVVM_FLAGS",
                                   "PTXAS_FLAGS",
                                   "OCG_FLAGS",
                                   "MAKEFLAGS",
                                   "CPATH",
                                   "C_INCLUDE_PATH",
                                   "CPLUS_INCLUDE_PATH",
                                   "GCC_EXEC_PREFIX",
                                   "COMPILER_PATH",
                                   "DEPENDENCIES_OUTPUT",
                                   "SUNPRO_DEPENDENCIES",
                                   "LC_ALL=C"};
  if (environment("NVCC_CCBIN")) changes.push_back("NVCC_CCBIN=" + nvcc.host_compiler.string());
  return changes;
}

std::string answer_scope(std::size_t index) { return fmt::format("__cukload_probe_{}_", index); }

/// nvcc lowers no name on request. But it can list each device function, even one that nothing calls and the code
/// leaves out. So each question becomes such a function.
std::string questions(const TypeProbe& probe) {
  std::string code = probe.code();
  const std::vector<std::string> expressions = probe.name_expressions();
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    code += fmt::format(
        "namespace {} {{ template <class> __device__ void __signature() {{}} "
        "template __device__ void __signature{}(); }}\n",
        answer_scope(i), expressions[i].substr(expressions[i].find('<')));
  }
  return code;
}

std::vector<std::string> lowered_names(std::string_view listing, std::size_t count) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string scope = answer_scope(i);
    const std::size_t at = listing.find(fmt::format("_ZN{}{}", scope.size(), scope));
    const std::string_view rest = listing.substr(std::min(at, listing.size()));
    names.emplace_back(rest.begin(), std::ranges::find_if_not(rest, is_word));
  }
  return names;
}

bool is_about_instance(const std::string& diagnostic) { return diagnostic.starts_with(instances_file); }

class NvccCompile {
public:
  NvccCompile(const Nvcc& nvcc, const SourceRequest& request, const Stop& stop, NvccDependence& dependence)
      : nvcc_(nvcc),
        request_(request),
        stop_(stop),
        dependence_(dependence),
        survey_(survey_source(request)),
        staged_(stage(request, workspace_)) {
    // Taking its address in host code instantiates a kernel. The blank line ends a last line with a backslash.
    for (const std::string& typed : request.options.instantiate) {
      instances_.push_back(qualified_instance(typed, survey_.declared));
      staged_.code += fmt::format("\n\n#line 1 \"{0}\"\nvoid* {0}_{1} = (void*)&{2};", instances_file,
                                  instances_.size(), instances_.back());
    }
    if (request.compiled_text != nullptr) *request.compiled_text = staged_.headers + staged_.code;
  }

  [[nodiscard]] Product run() {
    const TypeProbe probe = TypeProbe::before_compiling(survey_.declared, instances_);
    // Relocatable and debug code would keep the probe's functions, so there it takes a run of its own.
    const bool is_whole = request_.linkage == Linkage::whole;
    bool asks_now = is_whole && !request_.options.debug && request_.options.flags.empty();
    Attempt made = attempt(output_words(), asks_now ? probe : TypeProbe());
    if (made.output.empty() && only_probe_failed(made)) {
      asks_now = false;
      made = attempt(output_words(), {});
    }
    const std::string log = join(made.diagnostics, "\n");
    drop_spill_log(made.diagnostics, request_);
    if (made.output.empty()) fail_to_compile(made);
    note_system_headers();

    SourceFacts facts{.target = to_string(request_.target),
                      .kernels = survey_.declared.kernels,
                      .enumerators = survey_.declared.enumerators};
    facts.types = asks_now ? answers(probe, made.output) : ask(probe);
    if (needs_spill_log(request_)) facts.spills = read_spill_log(log, made.output);
    if (is_whole) {
      ImageState image = read_image(request_.unit.name(), made.output);
      annotate(image, facts);
      std::ranges::move(ask(TypeProbe::for_untyped_kernels(image, survey_.declared)), std::back_inserter(facts.types));
    }
    std::erase_if(made.diagnostics, TypeProbe::caused);
    Product product{.bytes = std::move(made.output),
                    .target = facts.target,
                    .compiler = "nvcc",
                    .warnings = std::move(made.diagnostics),
                    .notes = std::move(survey_.notes)};
    product.facts.push_back(std::move(facts));
    return product;
  }

private:
  struct Attempt {
    int status = 0;
    std::vector<std::string> diagnostics{};
    std::string output{};  ///< Empty if it failed.
  };

  [[nodiscard]] std::string architecture(bool is_virtual) const {
    Target target = request_.target;
    target.is_ptx = is_virtual;
    return "-arch=" + to_string(target);
  }

  [[nodiscard]] std::vector<std::string> output_words() const {
    const bool is_relocatable = request_.linkage == Linkage::relocatable;
    // nvcc 12.4 has no -ltoir, but every version keeps the LTO-IR that it puts in a fatbin.
    if (is_relocatable && request_.options.lto) return {"-fatbin", "-dlto", "-rdc=true", architecture(false)};
    std::vector<std::string> words{request_.target.is_ptx ? "-ptx" : "-cubin", architecture(request_.target.is_ptx)};
    if (is_relocatable) words.emplace_back("-rdc=true");
    if (needs_spill_log(request_)) words.emplace_back("-Xptxas=-v");
    return words;
  }

  [[nodiscard]] Attempt attempt(const std::vector<std::string>& output, const TypeProbe& probe) const {
    workspace_.write(staged_.file, staged_.code + questions(probe) + "\n\n");
    for (const char* result : {"kept/output", "kept/functions.list"}) workspace_.write(result, "");
    std::vector<std::string> words{nvcc_.program, "--keep", "--keep-dir=kept", "-o", "kept/output", staged_.file};
    if (!probe.empty()) {
      // The list is written only together with the other two.
      words.insert(words.end(), {"-Xcicc",
                                 "--gen_device_file_name=kept/functions.list,"
                                 "--gen_c_file_name=kept/host.c,--stub_file_name=kept/stubs.c"});
    }
    words.insert(words.end(), output.begin(), output.end());
    words.insert(words.end(), staged_.words.begin(), staged_.words.end());
    const ProcessResult result = workspace_.run({.words = std::move(words), .environment = environment_for(nvcc_)},
                                                stop_, "compiling " + request_.unit.name());
    const bool is_lto = std::ranges::find(output, "-dlto") != output.end();
    return {.status = result.status,
            .diagnostics = read_nvcc_log(result.err, *request_.unit.tree(), staged_.aliases),
            .output = result.status == 0 ? kept(is_lto ? ".ltoir" : "output") : ""};
  }

  /// The file with that ending among those that nvcc left; empty if there is none.
  [[nodiscard]] std::string kept(std::string_view ending) const {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(workspace_ / "kept", ignored)) {
      if (entry.path().native().ends_with(ending)) return read_file(entry.path());
    }
    return {};
  }

  /// The preprocessor marks each file that it enters with `# 1 "path" 1`.
  void note_system_headers() const {
    constexpr std::string_view mark = "\n# 1 \"/";
    const std::string toolkit = request_.toolkit.root / "";
    const std::string text = kept(".ii");
    for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + 1)) {
      const std::size_t start = at + mark.size() - 1;
      const std::size_t end = std::min(text.find('"', start), text.size());
      const std::string path = text.substr(start, end - start);
      const bool is_toolkits = toolkit != "/usr/" && path.starts_with(toolkit);
      if (text.compare(end, 3, "\" 1") == 0 && !is_toolkits) dependence_.note_header(path);
    }
  }

  [[nodiscard]] std::vector<TypeAnswer> answers(const TypeProbe& probe, const std::string& output) const {
    if (probe.empty()) return {};
    std::vector<std::string> symbols(instances_.size());
    if (!instances_.empty()) {
      const Image image = make_image(read_image(request_.unit.name(), output));
      std::ranges::transform(instances_, symbols.begin(), [&](const std::string& instance) {
        try {
          return image.kernel(instance).symbol;
        } catch (const Error&) {
          return std::string();  // Its mangled name still tells its types, though not their sizes.
        }
      });
    }
    return probe.answers(lowered_names(kept("functions.list"), probe.name_expressions().size()), symbols);
  }

  [[nodiscard]] std::vector<TypeAnswer> ask(const TypeProbe& probe) const {
    if (probe.empty()) return {};
    std::vector<std::string> words{"-ptx", architecture(true)};
    if (request_.linkage == Linkage::relocatable) words.emplace_back("-rdc=true");
    const Attempt asked = attempt(words, probe);
    return asked.output.empty() ? std::vector<TypeAnswer>() : answers(probe, asked.output);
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
    const auto first = std::ranges::find_if(diagnostics, is_error);
    if (first == diagnostics.end()) {
      fail(ErrorCode::compiler_crashed, "nvcc ended with status {} while compiling {}{}{}", failed.status, name,
           diagnostics.empty() ? "" : ":\n", join(diagnostics, "\n"));
    }
    const std::string line(first_line(*first));
    if (contains(line, "cc1plus") || contains(line, "host_config.h") || contains(line, "host compiler")) {
      fail(ErrorCode::unavailable, "nvcc can't work with {}: {}; name another host compiler in NVCC_CCBIN",
           nvcc_.host_compiler.string(), line);
    }
    if (line.starts_with("nvcc fatal")) {
      fail(contains(line, "architecture") ? ErrorCode::wrong_target : ErrorCode::bad_option, "can't compile {}: {}",
           name, line);
    }
    if (is_about_instance(line)) {
      fail(ErrorCode::not_found, "can't instantiate {} from {}: {}", join(instances_, " and "), name,
           trim(line.substr(line.find(':', line.find("error")) + 1)));
    }
    std::erase_if(diagnostics, is_about_instance);
    throw CompileError(fmt::format("can't compile {} for {}", name, to_string(request_.target)),
                       join(diagnostics, "\n"));
  }

  const Nvcc& nvcc_;
  const SourceRequest& request_;
  const Stop& stop_;
  NvccDependence& dependence_;
  SourceSurvey survey_;
  Workspace workspace_;
  Staged staged_;
  std::vector<std::string> instances_;
};

}  // namespace

Product compile_with_nvcc(const Nvcc& nvcc, const SourceRequest& request, const Stop& stop,
                          NvccDependence& dependence) {
  return NvccCompile(nvcc, request, stop, dependence).run();
}

}  // namespace cukload::detail
