#include "compile/flags/settings.hpp"

#include "compile/flags/flag_lists.hpp"
#include "compile/flags/flag_table.hpp"
#include "compile/flags/output_flags.hpp"
#include "source/host_headers/host_flags.hpp"
#include "source/macro_name.hpp"
#include "source/text_patterns.hpp"
#include "support/fail.hpp"
#include "support/split.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <type_traits>

namespace cukload::detail {
namespace {

/// Options of the host compiler that change the types of device code too, in ways that NVRTC can't follow.
constexpr auto layout_options =
    std::to_array<std::string_view>({std::is_signed_v<char> ? "-funsigned-char" : "-fsigned-char", "-fshort-enums",
                                     "-fshort-wchar", "-fpack-struct", "-mms-bitfields"});

void keep_first(std::string& first, std::string_view flag) {
  if (first.empty()) first = flag;
}

/// As for gcc, an empty part stands for the current folder.
std::vector<std::filesystem::path> folders_in(const char* variable) {
  std::vector<std::filesystem::path> folders;
  const std::optional<std::string> list = environment(variable);
  for (const std::string_view part : list ? split(*list, ':') : std::vector<std::string_view>())
    folders.emplace_back(part.empty() ? "." : part);
  return folders;
}

class SettingsReader {
public:
  explicit SettingsReader(const CompileOptions& options) : splits_macros_(options.dialect != Dialect::nvrtc) {
    out_.defines = options.defines;
    out_.include_dirs = options.include_dirs;
    out_.pre_includes = options.pre_includes;
    out_.standard = options.standard;
    out_.is_for_nvrtc = options.dialect == Dialect::nvrtc;
  }

  CompileSettings read(std::span<const std::string> words) && {
    const bool is_for_nvcc = !out_.is_for_nvrtc;
    if (is_for_nvcc) read_variable("NVCC_PREPEND_FLAGS");
    while (!words.empty()) {
      if (const std::optional<Flag> flag = take_flag(words)) {
        add(*flag);
      } else {
        add_unknown(words.front());
        words = words.subspan(1);
      }
    }
    if (is_for_nvcc) {
      read_variable("NVCC_APPEND_FLAGS");
      add_host_compiler(environment("NVCC_CCBIN").value_or(""));
      out_.cpath = folders_in("CPATH");
      out_.cplus_include_path = folders_in("CPLUS_INCLUDE_PATH");
    }
    return std::move(out_);
  }

private:
  /// Reads flags from an environment variable. Skips unknown flags, and flags for targets and outputs, which the caller
  /// chooses.
  void read_variable(const char* name) {
    const std::vector<std::string> all = split_words(environment(name).value_or(""));
    const std::size_t portable = out_.portable.size();
    for (std::span<const std::string> words(all); !words.empty();) {
      const std::optional<Flag> flag = take_flag(words);
      if (!flag) words = words.subspan(1);
      if (!flag || flag->spec->kind > FlagKind::nvcc_messages || flag->spec->kind == FlagKind::generate_code) continue;
      add(*flag);
      if (flag->spec->kind != FlagKind::nvcc_messages && flag->spec->kind != FlagKind::host_macros)
        out_.from_environment.push_back(flag->word());
    }
    out_.portable.resize(portable);
  }

  /// An unknown flag goes to NVRTC: a newer release may know the flag, and otherwise NVRTC reports it.
  void add_unknown(const std::string& word) {
    out_.for_nvrtc.push_back(word);
    out_.portable.push_back(word);
    keep_first(out_.only_for_nvrtc, word);
    if (trim(word).starts_with('@') || contains(word, "options-file")) keep_first(out_.reads_files, word);
  }

  void add(const Flag& flag) {
    const FlagKind kind = flag.spec->kind;
    const bool names_files =
        kind == FlagKind::include_dir || kind == FlagKind::system_dir || kind == FlagKind::pre_include;
    const bool is_for_host = kind == FlagKind::host_options || kind == FlagKind::host_macros;
    if (!names_files && !is_for_host && kind != FlagKind::command && kind != FlagKind::nvrtc_files)
      out_.portable.push_back(flag.word());
    switch (kind) {
      case FlagKind::define: define(flag.value); break;
      case FlagKind::undefine: undefine(flag.value); break;
      case FlagKind::include_dir: add_paths(out_.include_dirs, flag); break;
      case FlagKind::system_dir: add_paths(out_.system_dirs, flag); break;
      case FlagKind::pre_include: add_paths(out_.pre_includes, flag); break;
      case FlagKind::standard: out_.standard = flag.value; break;
      case FlagKind::generate_code:
        std::ranges::copy(parse_generate_code(flag.value), std::back_inserter(out_.generated));
        break;
      case FlagKind::host_options: add_host_options(split_options(flag.value)); break;
      case FlagKind::host_macros: add_host_setting(flag); break;
      case FlagKind::ptxas_options: add_ptxas_options(flag); break;
      case FlagKind::device:
        out_.for_nvrtc.push_back(flag.word());
        out_.for_nvcc.push_back(flag.word());
        note_macro(flag);
        break;
      case FlagKind::nvcc_device:
      case FlagKind::nvcc_extension:
      case FlagKind::nvcc_messages: add_for_nvcc(flag); break;
      case FlagKind::nvrtc_extension:
        out_.for_nvrtc.push_back(flag.word());
        out_.is_for_nvrtc = out_.is_for_nvrtc || flag.spec->short_name == "default-device";
        break;
      case FlagKind::nvrtc_files: keep_first(out_.reads_files, flag.word()); [[fallthrough]];
      case FlagKind::command: add_unknown(flag.word()); break;
      case FlagKind::device_link: out_.links_separately = true; break;
      case FlagKind::ignored: break;
    }
  }

  template <class Path>
  static void add_paths(std::vector<Path>& paths, const Flag& flag) {
    for (std::string& path : split_paths(flag.value)) paths.emplace_back(std::move(path));
  }

  void define(const std::string& list) {
    for (std::string& macro : splits_macros_ ? split_macros(list) : std::vector{list}) {
      std::erase(out_.undefines, macro_name(macro));
      out_.defines.push_back(std::move(macro));
    }
  }

  void undefine(std::string_view list) {
    for (const std::string_view name : split(list, ',')) {
      std::erase_if(out_.defines, [&](const std::string& macro) { return macro_name(macro) == name; });
      out_.undefines.emplace_back(name);
    }
  }

  void add_host_options(std::span<const std::string> words) {
    while (!words.empty()) {
      const std::string& word = words.front();
      if (std::ranges::any_of(layout_options, [&](std::string_view option) { return word.starts_with(option); })) {
        fail(ErrorCode::bad_option, "the host compiler's {} would change the types of device code; leave it out", word);
      }
      if (matches_list("-imacros* -iquote* -undef", word))
        fail(ErrorCode::bad_option, "cukload can't give device code the host compiler's {}; use -include, -I or -U",
             word);
      const bool may_count = word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I") ||
                             word.starts_with("-isystem") || word.starts_with("-include");
      if (const std::optional<Flag> flag = may_count ? take_flag(words) : std::nullopt) {
        add(*flag);
      } else {
        if (!word.starts_with("-ccbin")) add_host_flag(word);
        words = words.subspan(1);
      }
    }
  }

  void add_host_flag(const std::string& word) {
    if (!changes_macros(word)) return;
    out_.host_flags.push_back(word);
    out_.portable.push_back("--compiler-options=" + word);
  }

  /// Any g++ counts as the system's.
  void add_host_compiler(const std::filesystem::path& program) {
    const std::string name = program.filename();
    if (matches_list("*clang* nvc++ icpx icpc", name)) out_.host_flags.push_back("-ccbin=" + name);
  }

  void add_host_setting(const Flag& flag) {
    const std::string_view name = flag.spec->short_name;
    if (name == "O") add_host_flag("-O" + flag.value);
    if (name == "noeh") add_host_flag("-fno-exceptions");
    if (name == "ccbin") add_host_compiler(flag.value);
    if (name == "default-stream" && flag.value == "per-thread") {
      define("CUDA_API_PER_THREAD_DEFAULT_STREAM=1");
      out_.portable.push_back(flag.word());
    }
  }

  void add_ptxas_options(const Flag& flag) {
    if (flag.spec->short_name == "Xptxas") {
      if (contains(flag.value, "options-file") || contains(flag.value, "-optf"))
        keep_first(out_.reads_files, flag.word());
      std::ranges::move(split_options(flag.value), std::back_inserter(out_.ptxas_options));
    } else if (flag.spec->short_name == "res-usage") {
      out_.ptxas_options.emplace_back("-v");
    } else {
      for (const std::string& entry : split_options(flag.value)) out_.ptxas_options.push_back("--entry=" + entry);
    }
  }

  void note_macro(const Flag& flag) {
    constexpr auto macros = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"extended-lambda", "__CUDACC_EXTENDED_LAMBDA__"},
         {"relaxed-constexpr", "__CUDACC_RELAXED_CONSTEXPR__"},
         {"device-debug", "__CUDACC_DEBUG__"},
         {"relocatable-device-code=true", "__CUDACC_RDC__"},
         {"extensible-whole-program", "__CUDACC_EWP__"}});
    for (const auto& [ending, macro] : macros) {
      if (flag.word().ends_with(ending)) out_.nvcc_macros.emplace_back(macro);
    }
  }

  void add_for_nvcc(const Flag& flag) {
    const std::string_view name = flag.spec->long_name;
    out_.for_nvcc.push_back(flag.word());
    if (flag.spec->kind == FlagKind::nvcc_device) keep_first(out_.only_for_nvcc, flag.word());
    note_macro(flag);
    out_.warnings_are_errors = out_.warnings_are_errors || (name == "Werror" && contains(flag.value, "all-warnings"));
  }

  bool splits_macros_;  // Plain NVRTC doesn't split `-D` at commas.
  CompileSettings out_;
};

}  // namespace

std::vector<GeneratedCode> parse_generate_code(std::string_view value) {
  constexpr std::string_view arch_key = "arch=";
  constexpr std::string_view code_key = ",code=";
  std::string text(value);
  std::erase_if(text, [](char c) { return contains("[]\"\\", {&c, 1}); });
  const std::size_t code_start = text.find(code_key);
  if (!text.starts_with(arch_key) || code_start == std::string::npos) {
    fail(ErrorCode::bad_option, "can't read '{}'; write arch=compute_90,code=sm_90", value);
  }
  const Target arch = parse_target(std::string_view(text).substr(0, code_start).substr(arch_key.size()));

  std::vector<GeneratedCode> generated;
  for (const std::string_view name : split(std::string_view(text).substr(code_start + code_key.size()), ',')) {
    // nvcc leaves an lto_ target for its device link to assemble.
    const Target code = parse_target(name.starts_with("lto_") ? "sm_" + std::string(name.substr(4)) : name);
    const bool is_bound = arch.variant == Target::Variant::specific;
    if (code.number < arch.number || (is_bound && (code.number != arch.number || code.variant != arch.variant))) {
      fail(ErrorCode::bad_option, "code={} can't be made from arch={}", name, to_string(arch));
    }
    generated.push_back({.arch = arch, .code = code.is_ptx ? arch : code});
  }
  return generated;
}

std::vector<std::filesystem::path> CompileSettings::later_dirs() const {
  std::vector<std::filesystem::path> all = cpath;
  for (const auto* more : {&system_dirs, &cplus_include_path}) all.insert(all.end(), more->begin(), more->end());
  return all;
}

std::string_view CompileSettings::language_standard() const noexcept {
  return standard.empty() ? default_standard : standard;
}

Target CompileSettings::arch_for(const Target& target) const noexcept {
  for (const auto& [arch, code] : generated | std::views::reverse) {
    if (code.number == target.number && code.variant == target.variant && (target.is_ptx || !code.is_ptx))
      return {.number = arch.number, .variant = arch.variant, .is_ptx = target.is_ptx};
  }
  return target;
}

CompileSettings read_settings(const CompileOptions& options) {
  CompileOptions output{.flags = options.flags};
  apply_output_flags(output);
  return SettingsReader(options).read(output.flags);
}

}  // namespace cukload::detail
