#include "compile/flags/flag_table.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::detail {
namespace {

using enum FlagKind;

// The table omits the nvcc options that run a program or give another kind of output, such as -run and -E.
constexpr auto specs = std::to_array<FlagSpec>({
    {"define-macro", "D", true, define},
    {"undefine-macro", "U", true, undefine},
    {"include-path", "I", true, include_dir},
    {"system-include", "isystem", true, system_dir},
    {"pre-include", "include", true, pre_include},
    {"std", "std", true, standard},
    {"generate-code", "gencode", true, generate_code},
    {"compiler-options", "Xcompiler", true, host_options},
    {"optimize", "O", true, host_macros},
    {"compiler-bindir", "ccbin", true, host_macros},
    {"default-stream", "default-stream", true, host_macros},
    {"no-exceptions", "noeh", false, host_macros},
    {"ptxas-options", "Xptxas", true, ptxas_options},
    {"entries", "e", true, ptxas_options},
    {"resource-usage", "res-usage", false, ptxas_options},
    {"fmad", "fmad", true, device},
    {"ftz", "ftz", true, device},
    {"prec-div", "prec-div", true, device},
    {"prec-sqrt", "prec-sqrt", true, device},
    {"use_fast_math", "use_fast_math", false, device},
    {"extra-device-vectorization", "extra-device-vectorization", false, device},
    {"maxrregcount", "maxrregcount", true, device},
    {"device-debug", "G", false, device},
    {"generate-line-info", "lineinfo", false, device},
    {"dopt", "dopt", true, device},
    {"restrict", "restrict", false, device},
    {"Ofast-compile", "Ofc", true, device},
    {"split-compile", "split-compile", true, device},
    {"disable-warnings", "w", false, device},
    {"diag-error", "diag-error", true, device},
    {"diag-suppress", "diag-suppress", true, device},
    {"diag-warn", "diag-warn", true, device},
    {"display-error-number", "err-no", false, device},
    {"no-display-error-number", "no-err-no", false, device},
    {"optimization-info", "opt-info", true, device},
    {"relocatable-device-code", "rdc", true, device},
    {"extensible-whole-program", "ewp", false, device},
    {"jump-table-density", "jtd", true, device},
    {"frandom-seed", "frandom-seed", true, device},
    {"device-stack-protector", "device-stack-protector", true, device},
    {"gen-opt-lto", "gen-opt-lto", false, device},
    {"keep-device-functions", "keep-device-functions", false, nvcc_device},
    {"source-in-ptx", "src-in-ptx", false, nvcc_device},
    {"cicc-options", "Xcicc", true, nvcc_device},
    {"sanitize", "sanitize", true, nvcc_device},
    {"compile-as-tools-patch", "astoolspatch", false, nvcc_device},
    {"relocatable-ptx", "reloc-ptx", false, nvcc_device},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", false, nvcc_extension},
    {"extended-lambda", "extended-lambda", false, nvcc_extension},
    {"expt-extended-lambda", "expt-extended-lambda", false, nvcc_extension},
    {"Werror", "Werror", true, nvcc_messages},
    {"Wreorder", "Wreorder", false, nvcc_messages},
    {"Wdefault-stream-launch", "Wdefault-stream-launch", false, nvcc_messages},
    {"Wmissing-launch-bounds", "Wmissing-launch-bounds", false, nvcc_messages},
    {"Wext-lambda-captures-this", "Wext-lambda-captures-this", false, nvcc_messages},
    {"Wno-deprecated-declarations", "Wno-deprecated-declarations", false, nvcc_messages},
    {"ftemplate-depth", "ftemplate-depth", true, nvcc_messages},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", true, nvcc_messages},
    {"no-host-device-initializer-list", "nohdinitlist", false, nvcc_messages},
    {"no-host-device-move-forward", "nohdmoveforward", false, nvcc_messages},
    {"allow-unsupported-compiler", "allow-unsupported-compiler", false, nvcc_messages},
    {"device-as-default-execution-space", "default-device", false, nvrtc_extension},
    {"minimal", "minimal", false, nvrtc_extension},
    {"builtin-move-forward", "builtin-move-forward", true, nvrtc_extension},
    {"builtin-initializer-list", "builtin-initializer-list", true, nvrtc_extension},
    {"no-source-include", "no-source-include", false, nvrtc_extension},
    {"modify-stack-limit", "modify-stack-limit", true, nvrtc_extension},
    {"use-pch", "use-pch", true, nvrtc_files},
    {"create-pch", "create-pch", true, nvrtc_files},
    {"gpu-architecture", "arch", true, command},
    {"gpu-code", "code", true, command},
    {"output-file", "o", true, command},
    {"output-directory", "odir", true, command},
    {"cubin", "cubin", false, command},
    {"ptx", "ptx", false, command},
    {"fatbin", "fatbin", false, command},
    {"ltoir", "ltoir", false, command},
    {"device-c", "dc", false, command},
    {"dlink-time-opt", "dlto", false, command},
    {"lto", "lto", false, command},
    {"dependency-output", "MF", true, command},
    {"options-file", "optf", true, command},
    {"device-int128", "device-int128", false, ignored},
    {"device-float128", "device-float128", false, ignored},
    {"no-cache", "no-cache", false, ignored},
    {"pch", "pch", false, ignored},
    {"pch-dir", "pch-dir", true, ignored},
    {"pch-verbose", "pch-verbose", true, ignored},
    {"pch-messages", "pch-messages", true, ignored},
    {"instantiate-templates-in-pch", "instantiate-templates-in-pch", true, ignored},
    {"debug", "g", false, ignored},
    {"profile", "pg", false, ignored},
    {"compile", "c", false, ignored},
    {"device-w", "dw", false, ignored},
    {"device-link", "dlink", false, device_link},
    {"no-device-link", "nodlink", false, ignored},
    {"link", "link", false, ignored},
    {"lib", "lib", false, ignored},
    {"shared", "shared", false, ignored},
    {"relocatable-link", "r", false, ignored},
    {"x", "x", true, ignored},
    {"machine", "m", true, ignored},
    {"library", "l", true, ignored},
    {"library-path", "L", true, ignored},
    {"linker-options", "Xlinker", true, ignored},
    {"archive-options", "Xarchive", true, ignored},
    {"nvlink-options", "Xnvlink", true, ignored},
    {"fatbin-options", "Xfatbin", true, ignored},
    {"cudafe-options", "Xcudafe", true, ignored},
    {"archiver-binary", "arbin", true, ignored},
    {"cudart", "cudart", true, ignored},
    {"cudadevrt", "cudadevrt", true, ignored},
    {"libdevice-directory", "ldir", true, ignored},
    {"target-directory", "target-dir", true, ignored},
    {"no-align-double", "no-align-double", false, ignored},
    {"static-global-template-stub", "static-global-template-stub", true, ignored},
    {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", true, ignored},
    {"host-linker-script", "hls", true, ignored},
    {"augment-host-linker-script", "aug-hls", false, ignored},
    {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", false, ignored},
    {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", false, ignored},
    {"forward-unknown-opts", "forward-unknown-opts", false, ignored},
    {"generate-dependencies-with-compile", "MD", false, ignored},
    {"generate-nonsystem-dependencies-with-compile", "MMD", false, ignored},
    {"generate-dependency-targets", "MP", false, ignored},
    {"dependency-target-name", "MT", true, ignored},
    {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", false, ignored},
    {"brief-diagnostics", "brief-diag", true, ignored},
    {"threads", "t", true, ignored},
    {"split-compile-extended", "split-compile-extended", true, ignored},
    {"jobserver", "jobserver", false, ignored},
    {"no-compress", "no-compress", false, ignored},
    {"compress-mode", "compress-mode", true, ignored},
    {"keep", "keep", false, ignored},
    {"keep-dir", "keep-dir", true, ignored},
    {"save-temps", "save-temps", false, ignored},
    {"objdir-as-tempdir", "objtemp", false, ignored},
    {"dont-use-profile", "noprof", false, ignored},
    {"use-local-env", "use-local-env", false, ignored},
    {"force-cl-env-setup", "force-cl-env-setup", false, ignored},
    {"qpp-config", "qpp-config", true, ignored},
    {"input-drive-prefix", "idp", true, ignored},
    {"dependency-drive-prefix", "ddp", true, ignored},
    {"drive-prefix", "dp", true, ignored},
});

const FlagSpec* spec_named(std::string_view name) {
  const bool is_long = name.starts_with("--");
  if (!name.starts_with('-')) return nullptr;
  const auto* found =
      std::ranges::find(specs, name.substr(is_long ? 2 : 1), is_long ? &FlagSpec::long_name : &FlagSpec::short_name);
  return found == specs.end() ? nullptr : found;
}

/// Whether a value follows the flag's one letter directly, as in `-DN=4` and `-O3`.
bool has_attached_value(std::string_view word) {
  return word.size() > 2 && word[0] == '-' &&
         (contains("DUILl", word.substr(1, 1)) || (contains("Omt", word.substr(1, 1)) && is_digit(word[2])));
}

}  // namespace

std::string Flag::word() const { return fmt::format("--{}{}{}", spec->long_name, spec->takes_value ? "=" : "", value); }

std::optional<Flag> take_flag(std::span<const std::string>& words) {
  const std::string_view word = trim(words.front());
  std::size_t name_end = std::min(word.find_first_of("= "), word.size());
  std::size_t value_start = name_end + 1;
  if (spec_named(word.substr(0, name_end)) == nullptr && has_attached_value(word)) name_end = value_start = 2;
  Flag flag{.spec = spec_named(word.substr(0, name_end))};
  const bool has_value = value_start <= word.size();
  if (flag.spec == nullptr || (has_value && !flag.spec->takes_value)) return std::nullopt;

  words = words.subspan(1);
  if (has_value) {
    flag.value = trim(word.substr(value_start));
  } else if (flag.spec->takes_value) {
    if (words.empty()) fail(ErrorCode::bad_option, "{} needs a value", word);
    flag.value = words.front();
    words = words.subspan(1);
  }
  return flag;
}

}  // namespace cukload::detail
