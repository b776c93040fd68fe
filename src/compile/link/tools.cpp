#include "compile/link/tools.hpp"

#include "compile/diagnostics.hpp"
#include "image/formats/elf_file.hpp"
#include "image/formats/fatbin.hpp"
#include "support/fail.hpp"
#include "support/os/process.hpp"
#include "support/os/shared_library.hpp"
#include "support/os/threads.hpp"
#include "support/text.hpp"

#include <nvJitLink.h>

#include <algorithm>
#include <atomic>

namespace cukload::detail {
namespace {

nvJitLinkInputType input_type(ObjectFormat format) noexcept {
  switch (format) {
    case ObjectFormat::ptx: return NVJITLINK_INPUT_PTX;
    case ObjectFormat::cubin: return NVJITLINK_INPUT_CUBIN;
    case ObjectFormat::fatbin: return NVJITLINK_INPUT_FATBIN;
    case ObjectFormat::lto_ir: return NVJITLINK_INPUT_LTOIR;
    case ObjectFormat::host_object: return NVJITLINK_INPUT_OBJECT;
    case ObjectFormat::archive: break;
  }
  return NVJITLINK_INPUT_LIBRARY;
}

/// The functions in nvJitLink.h are wrappers for one release's versioned symbols. A library exports either the plain
/// names, or the versioned names of every release of its major version up to its own.
template <class Function>
void resolve(const SharedLibrary& library, Function*& function, const char* name) {
  library.find(function, fmt::format("__{}_12_4", name).c_str());
  if (function == nullptr) library.require(function, name);
}

std::string without_terminator(std::string bytes) {
  bytes.resize(std::min(bytes.size(), bytes.find('\0')));
  return bytes;
}

}  // namespace

#define CUKLOAD_NVJITLINK_FUNCTIONS(X) \
  X(nvJitLinkCreate)                   \
  X(nvJitLinkDestroy)                  \
  X(nvJitLinkAddData)                  \
  X(nvJitLinkComplete)                 \
  X(nvJitLinkGetLinkedCubinSize)       \
  X(nvJitLinkGetLinkedCubin)           \
  X(nvJitLinkGetLinkedPtxSize)         \
  X(nvJitLinkGetLinkedPtx)             \
  X(nvJitLinkGetErrorLogSize)          \
  X(nvJitLinkGetErrorLog)              \
  X(nvJitLinkGetInfoLogSize)           \
  X(nvJitLinkGetInfoLog)

struct JitLink::Api {
#define CUKLOAD_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  CUKLOAD_NVJITLINK_FUNCTIONS(CUKLOAD_DECLARE)  // NOLINT(readability-identifier-naming): NVIDIA's names.
#undef CUKLOAD_DECLARE
  std::string file;
  std::string no_cache_option;
  int version = 0;

  /// One nvJitLink handle. Even a handle whose creation failed has a log, and must be destroyed.
  struct Link {
    Link(const Api& library, std::span<const std::string> options) : api(&library) {
      std::vector<const char*> words;
      for (const std::string& option : options) words.push_back(option.c_str());
      status = api->nvJitLinkCreate(&handle, static_cast<std::uint32_t>(words.size()), words.data());
    }
    Link(const Link&) = delete;
    Link(Link&&) = delete;
    Link& operator=(const Link&) = delete;
    Link& operator=(Link&&) = delete;
    ~Link() {
      if (handle != nullptr) api->nvJitLinkDestroy(&handle);
    }

    template <class Get>
    [[nodiscard]] std::string fetch(decltype(nvJitLinkGetErrorLogSize) get_size, Get get) const {
      std::size_t size = 0;
      if (handle == nullptr || get_size(handle, &size) != NVJITLINK_SUCCESS || size == 0) return {};
      std::string bytes(size, '\0');
      return get(handle, bytes.data()) == NVJITLINK_SUCCESS ? bytes : std::string();
    }

    [[nodiscard]] std::string log() const {
      return without_terminator(fetch(api->nvJitLinkGetErrorLogSize, api->nvJitLinkGetErrorLog)) + '\n' +
             without_terminator(fetch(api->nvJitLinkGetInfoLogSize, api->nvJitLinkGetInfoLog));
    }

    const Api* api;
    nvJitLinkHandle handle = nullptr;
    nvJitLinkResult status = NVJITLINK_SUCCESS;
  };

  explicit Api(std::string path) : file(std::move(path)) {
    const SharedLibrary library(file);
#define CUKLOAD_RESOLVE(name) resolve(library, name, #name);
    CUKLOAD_NVJITLINK_FUNCTIONS(CUKLOAD_RESOLVE)
#undef CUKLOAD_RESOLVE
    decltype(&::nvJitLinkVersion) get_version = nullptr;
    library.find(get_version, "nvJitLinkVersion");
    unsigned major = 12;  // The call came with 12.3.
    unsigned minor = 0;
    if (get_version != nullptr) get_version(&major, &minor);
    version = static_cast<int>(1000 * major + 10 * minor);
    // 12.4 knows only the second spelling.
    for (const char* option : {"-no-cache", "--no-cache"}) {
      const std::vector<std::string> probe{option, "-arch=sm_90"};
      if (Link(*this, probe).status == NVJITLINK_ERROR_UNRECOGNIZED_OPTION) continue;
      no_cache_option = option;
      break;
    }
  }

  [[nodiscard]] nvJitLinkResult add(const Link& link, const LinkUnit& unit, const Target& target) const {
    // From sm_100 on, nvJitLink takes a cubin for an earlier member of the family only inside a fatbin.
    const int number = unit.table.target.value_or(target).number;
    if (unit.format == ObjectFormat::cubin && number >= 100 && number != target.number) {
      const std::string fatbin = fatbin_of(ByteView(unit.name, unit.bytes), number);
      return nvJitLinkAddData(link.handle, NVJITLINK_INPUT_FATBIN, fatbin.data(), fatbin.size(), unit.name.c_str());
    }
    const std::size_t size = unit.bytes.size() + (unit.format == ObjectFormat::ptx ? 1 : 0);
    return nvJitLinkAddData(link.handle, input_type(unit.format), unit.bytes.c_str(), size, unit.name.c_str());
  }

  [[nodiscard]] ToolRun run(std::span<const LinkUnit* const> units, const std::string& target,
                            const std::vector<std::string>& options) const {
    // After nvJitLink 12.4 rejects a part as bad input, it never releases an internal lock, so the next link would
    // hang.
    static std::atomic<bool> is_deadlocked = false;
    const bool can_deadlock = no_cache_option == "--no-cache";
    if (can_deadlock && is_deadlocked) {
      fail(ErrorCode::unavailable,
           "{} can't link again in this process, since it has refused an input; use a newer toolkit than CUDA 12.4",
           file);
    }
    const Link link(*this, options);
    if (link.status == NVJITLINK_ERROR_UNRECOGNIZED_OPTION && !contains(link.log(), "arch")) return {.log = link.log()};
    if (link.status != NVJITLINK_SUCCESS) {
      fail(ErrorCode::wrong_target, "{} can't make code for {} ({}); choose another target, or another toolkit", file,
           target, trim(link.log()));
    }
    for (const LinkUnit* unit : units) {
      if (add(link, *unit, parse_target(target)) != NVJITLINK_SUCCESS) {
        if (can_deadlock && contains(link.log(), "ERROR 4: bad input")) is_deadlocked = true;
        return {.log = link.log(), .refused = unit->name};
      }
    }
    if (nvJitLinkComplete(link.handle) != NVJITLINK_SUCCESS) return {.log = link.log()};
    std::string output = std::ranges::count(options, "-ptx") != 0
                             ? without_terminator(link.fetch(nvJitLinkGetLinkedPtxSize, nvJitLinkGetLinkedPtx))
                             : link.fetch(nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin);
    return {.succeeded = !output.empty(), .output = std::move(output), .log = link.log()};
  }
};

JitLink::JitLink(const std::filesystem::path& file) : api_(std::make_shared<const Api>(file.string())) {}

int JitLink::version() const noexcept { return api_->version; }

ToolRun JitLink::run(std::span<const LinkUnit* const> units, const std::string& target,
                     std::vector<std::string> options) const {
  options.push_back("-arch=" + target);
  // nvJitLink's cache initialises the driver. That is slow, makes fork() unsafe, and fails without a GPU.
  if (!api_->no_cache_option.empty()) options.push_back(api_->no_cache_option);
  ToolRun result;
  run_on_large_stack([&] { result = api_->run(units, target, options); });
  return result;
}

std::optional<ToolRun> run_ptxas(const std::filesystem::path& ptxas, const LinkUnit& unit, const LinkJob& job) {
  // Not /dev/stdout: after an error ptxas removes its output, and root can remove that link.
  Command command{.words = {ptxas.string(), "-arch=" + job.target, "/proc/self/fd/0", "-o", "/proc/self/fd/1"},
                  .input = unit.bytes};
  if (job.debug || job.line_info) command.words.emplace_back(job.debug ? "-g" : "-lineinfo");
  if (job.max_registers > 0) command.words.push_back(fmt::format("-maxrregcount={}", job.max_registers));
  if (std::ranges::count(job.flags, "--fmad=false") > 0) command.words.emplace_back("--fmad=false");
  command.words.insert(command.words.end(), job.ptxas_options.begin(), job.ptxas_options.end());
  ProcessResult result;
  try {
    result = run_process(command);
  } catch (const Error&) {
    return std::nullopt;
  }
  // nvJitLink has the same assembler, so it must not be tried next.
  if (result.signal != 0) {
    fail(ErrorCode::compiler_crashed, "the compiler crashed while assembling {}: ptxas was ended by {}. {}", unit.name,
         signal_name(result.signal), crash_advice);
  }
  return ToolRun{.succeeded = result.status == 0 && result.out.starts_with(elf_magic),
                 .output = std::move(result.out),
                 .log = std::move(result.err),
                 .refused = unit.name};
}

}  // namespace cukload::detail
