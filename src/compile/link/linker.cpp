#include "compile/link/linker.hpp"

#include "compile/link/libdevice.hpp"
#include "compile/link/link_log.hpp"
#include "compile/link/tools.hpp"
#include "compile/link/units.hpp"
#include "image/formats/readers.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <functional>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;
using LinkUnits = std::vector<const LinkUnit*>;

/// Past this many, a list in a message ends with a count.
constexpr std::size_t most_listed = 20;

std::string join_with_remainder(std::vector<std::string> items, std::size_t count, std::string_view separator) {
  if (count > items.size()) items.push_back(fmt::format("and {} more", grouped(count - items.size())));
  return join(items, separator);
}

struct MathOption {
  std::string_view compile_name;
  std::string_view link_name;
  bool with_fast_math;
};

constexpr auto math_options = std::to_array<MathOption>({
    {"ftz", "ftz", true},
    {"prec-div", "prec-div", false},
    {"prec-sqrt", "prec-sqrt", false},
    {"fmad", "fma", true},
});

/// The option's value, or nothing for the default. An explicit flag overrides fast math.
std::optional<bool> value_of(const MathOption& option, const LinkJob& job) {
  std::optional<bool> value;
  bool fast_math = job.fast_math;
  for (std::string_view flag : job.flags) {
    while (flag.starts_with('-')) flag.remove_prefix(1);
    fast_math = fast_math || flag == "use_fast_math";
    if (flag.substr(0, flag.find('=')) == option.compile_name)
      value = !flag.ends_with("=false") && !flag.ends_with("=0");
  }
  return !value && fast_math ? option.with_fast_math : value;
}

bool is_device_runtime_call(std::string_view symbol) {
  return symbol.starts_with("cuda") || symbol.starts_with("__cuda");
}

std::vector<std::string> unresolved_in(std::string_view ptx) {
  const SymbolTable table = ptx_symbol_table(ptx);
  return find_unresolved(std::array{NamedSymbolTable{.name = {}, .table = &table}});
}

bool is_clean(const ToolRun& run, const LinkLog& log) {
  return run.succeeded && log.undefined.empty() && log.errors.empty();
}

/// One job, from its units to its result.
class LinkRun {
public:
  LinkRun(const JitLink& library, const Toolkit& toolkit, const LinkJob& job)
      : library_(&library),
        toolkit_(&toolkit),
        job_(&job),
        target_(parse_target(job.target)),
        units_(choose_units(job, target_)) {
    for (const LinkUnit& unit : units_) (unit.is_lto() ? lto_ : plain_).push_back(&unit);
  }

  LinkResult run() {
    if (target_.is_ptx) return make_ptx();
    if (units_.size() == 1) {
      const LinkUnit& unit = units_.front();
      if (unit.format == ObjectFormat::cubin && !is_relocatable_cubin(unit.bytes)) return {.output = unit.bytes};
      if (auto result = assemble(unit)) return std::move(*result);
    }
    if (!plain_.empty()) check_symbols();
    LinkUnits all;
    for (const LinkUnit& unit : units_) all.push_back(&unit);
    return make_cubin(std::move(all));
  }

private:
  [[nodiscard]] std::string subject() const {
    std::vector<std::string> names;
    for (const LinkPart& part : job_->parts) {
      if (names.size() < most_listed) names.push_back(part.name);
    }
    return join_with_remainder(std::move(names), job_->parts.size(), ", ");
  }

  [[noreturn]] void fail_with(std::vector<std::string> sentences, std::size_t count) const {
    sentences.resize(std::min(sentences.size(), most_listed));
    fail(ErrorCode::link_failed, "can't link {}:{}{}", subject(), count == 1 ? " " : "\n  ",
         join_with_remainder(std::move(sentences), count, "\n  "));
  }

  /// nvJitLink's options. They don't list the kernels and variables in use, since the linker would then drop those that
  /// only the host uses.
  [[nodiscard]] std::vector<std::string> options(bool keep_functions) const {
    std::vector<std::string> words;
    if (job_->debug || job_->line_info) words.emplace_back(job_->debug ? "-g" : "-lineinfo");
    if (job_->max_registers > 0) words.push_back(fmt::format("-maxrregcount={}", job_->max_registers));
    for (const std::string& option : job_->ptxas_options) words.push_back("-Xptxas=" + option);
    if (lto_.empty()) return words;
    words.emplace_back("-lto");
    // Without this, LTO-IR that has a kernel loses the functions that are called only from PTX or a cubin.
    if (keep_functions) words.emplace_back("-Xnvvm=--force-device-c");
    for (const MathOption& option : math_options) {
      if (const auto value = value_of(option, *job_))
        words.push_back(fmt::format("-{}={:d}", option.link_name, *value));
    }
    return words;
  }

  [[nodiscard]] std::string target_as(bool is_ptx) const {
    return to_string(Target{.number = target_.number, .variant = target_.variant, .is_ptx = is_ptx});
  }

  /// Assembles a lone PTX unit with ptxas. nvJitLink always assembles for separate linking, where each call, even a
  /// division's slow path, follows the ABI and costs registers and stack. Returns nothing if ptxas can't finish, and
  /// nvJitLink then links the unit or reports the error.
  [[nodiscard]] std::optional<LinkResult> assemble(const LinkUnit& unit) const {
    const std::optional<fs::path> ptxas = toolkit_->bundled_program("ptxas");
    if (unit.format != ObjectFormat::ptx || !ptxas) return std::nullopt;
    std::optional<ToolRun> run = run_ptxas(*ptxas, unit, *job_);
    // pip installs ptxas separately from nvJitLink, so ptxas may be the older of the two.
    if (!run || contains(run->log, "Unsupported .version ")) return std::nullopt;
    LinkLog log = read_log(*run);
    if (is_clean(*run, log)) return LinkResult{.output = std::move(run->output), .warnings = std::move(log.warnings)};
    if (log.undefined.empty() && contains(run->log, ", line ")) fail_run(*run, unit.name, job_->target);
    return std::nullopt;
  }

  [[nodiscard]] ToolRun lto_to_ptx(bool keep_functions) const {
    std::vector<std::string> words = options(keep_functions);
    words.emplace_back("-ptx");
    return library_->run(lto_, target_as(true), std::move(words));
  }

  /// cukload can't read LTO-IR, so it compiles the LTO-IR to PTX and reads the symbols there.
  void learn_lto_symbols() {
    if (lto_.empty() || lto_as_ptx_) return;
    ToolRun run = lto_to_ptx(true);
    if (run.succeeded) lto_as_ptx_ = ptx_unit(lto_name(), std::move(run.output));
  }

  [[nodiscard]] std::string lto_name() const { return lto_.size() == 1 ? lto_.front()->name : "the LTO-IR"; }

  [[nodiscard]] std::vector<NamedSymbolTable> symbol_tables() const {
    std::vector<NamedSymbolTable> all;
    if (lto_as_ptx_) all.push_back({.name = lto_as_ptx_->name, .table = &lto_as_ptx_->table});
    for (const LinkUnit* unit : plain_) all.push_back({.name = unit->name, .table = &unit->table});
    return all;
  }

  void check_symbols() {
    learn_lto_symbols();
    const std::vector<std::string> conflicts = find_conflicts(symbol_tables());
    if (!conflicts.empty()) fail_with(conflicts, conflicts.size());
  }

  [[noreturn]] void fail_undefined(const std::vector<std::string>& symbols) {
    learn_lto_symbols();
    std::vector<std::string> sentences;
    for (const std::string& symbol : symbols) {
      if (sentences.size() < most_listed) sentences.push_back(explain_undefined(symbol, symbol_tables()));
    }
    fail_with(std::move(sentences), symbols.size());
  }

  const LinkUnit& device_runtime(std::string_view wanted) {
    const fs::path file = toolkit_->nvrtc.parent_path() / "libcudadevrt.a";
    if (::access(file.c_str(), R_OK) != 0) {
      fail(ErrorCode::unavailable,
           "can't link {}: it calls {} of the device runtime, and there is no {}; install the toolkit's CUDA runtime",
           subject(), wanted, file.string());
    }
    return runtime_.emplace(LinkUnit{.name = file.string(), .format = ObjectFormat::archive, .bytes = read_file(file)});
  }

  /// Adds cudadevrt only if one of `symbols` needs it, since the library adds 200 KB to a module.
  bool add_device_runtime(LinkUnits& units, const std::vector<std::string>& symbols) {
    const auto call = std::ranges::find_if(symbols, is_device_runtime_call);
    if (runtime_ || call == symbols.end()) return false;
    units.push_back(&device_runtime(*call));
    return true;
  }

  /// Completes the list of undefined symbols. Pure LTO reports only the first, and CUDA 12.4 reports none.
  void complete_undefined(LinkLog& log) {
    const bool is_silent = log.undefined.empty() && log.errors.empty();
    if (!is_silent && (log.undefined.empty() || !plain_.empty())) return;
    std::vector<std::string> symbols =
        plain_.empty() ? unresolved_in(lto_to_ptx(false).output) : find_unresolved(symbol_tables());
    if (runtime_) std::erase_if(symbols, is_device_runtime_call);
    if (!symbols.empty()) log.undefined = std::move(symbols);
  }

  LinkResult make_cubin(LinkUnits units) {
    add_device_runtime(units, find_unresolved(symbol_tables()));
    ToolRun run;
    LinkLog log;
    // With pure LTO, only a first link shows whether the code calls the device runtime.
    for (bool again = true; again; again = add_device_runtime(units, log.undefined)) {
      run = library_->run(units, target_as(false), options(!plain_.empty()));
      log = read_log(run);
      if (!is_clean(run, log)) complete_undefined(log);
    }
    if (job_->may_want_libdevice && std::ranges::any_of(log.undefined, is_libdevice_name)) {
      std::erase_if(log.undefined, std::not_fn(is_libdevice_name));
      return {.wanted_from_libdevice = std::move(log.undefined)};
    }
    if (!log.undefined.empty()) fail_undefined(log.undefined);
    if (!is_clean(run, log)) fail_run(run, subject(), job_->target);
    return {.output = std::move(run.output), .warnings = std::move(log.warnings)};
  }

  LinkResult make_ptx() {
    if (units_.size() == 1 && units_.front().format == ObjectFormat::ptx) return {.output = units_.front().bytes};
    if (!plain_.empty()) {
      fail(ErrorCode::link_failed, "can't link {} into PTX: that takes LTO-IR, which {} lacks; choose the target {}",
           subject(), plain_.front()->name, target_as(false));
    }
    ToolRun run = lto_to_ptx(false);
    LinkLog log = read_log(run);
    if (!is_clean(run, log)) fail_run(run, subject(), job_->target);
    LinkResult result{.output = std::move(run.output), .warnings = std::move(log.warnings)};
    const std::vector<std::string> undefined = unresolved_in(result.output);
    if (undefined.empty()) return result;
    if (!std::ranges::all_of(undefined, is_device_runtime_call)) fail_undefined(undefined);
    fail(ErrorCode::link_failed,
         "can't link {} into PTX: it calls {} of the device runtime, which is machine code; choose the target {}",
         subject(), undefined.front(), target_as(false));
  }

  const JitLink* library_;
  const Toolkit* toolkit_;
  const LinkJob* job_;
  Target target_;
  std::vector<LinkUnit> units_;
  LinkUnits lto_;
  LinkUnits plain_;
  std::optional<LinkUnit> lto_as_ptx_;
  std::optional<LinkUnit> runtime_;
};

fs::path require_nvjitlink(const Toolkit& toolkit) {
  if (auto file = find_nvjitlink(toolkit)) return std::move(*file);
  fail(ErrorCode::unavailable,
       "linking and assembling need nvJitLink, and there is no libnvJitLink.so.12 or newer in {}; install it there, "
       "or set CUDA_HOME to a whole toolkit",
       toolkit.nvrtc.parent_path().string());
}

}  // namespace

struct Linker::Api {
  Toolkit toolkit;
  JitLink library;
};

std::optional<fs::path> find_nvjitlink(const Toolkit& toolkit) { return toolkit.library("nvJitLink"); }

std::string too_old_for_nvrtc(int nvjitlink_version, int nvrtc_version) {
  return fmt::format(
      "nvJitLink {0} is too old for NVRTC {1}, whose LTO-IR it can't read; install nvJitLink {1} or newer",
      cuda_version(nvjitlink_version), cuda_version(nvrtc_version));
}

Linker::Linker(const Toolkit& toolkit)
    : api_(std::make_shared<const Api>(Api{.toolkit = toolkit, .library = JitLink(require_nvjitlink(toolkit))})) {}

int Linker::version() const noexcept { return api_->library.version(); }

LinkResult Linker::run(const LinkJob& job) const {
  if (job.parts.empty()) fail(ErrorCode::bad_option, "there is nothing to link; give at least one file");
  if (version() < job.lto_ir_version) {
    fail(ErrorCode::unavailable, "can't link {}: {}", job.parts.front().name,
         too_old_for_nvrtc(version(), job.lto_ir_version));
  }
  return LinkRun(api_->library, api_->toolkit, job).run();
}

}  // namespace cukload::detail
