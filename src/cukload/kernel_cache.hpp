#pragma once

#include <cukload/compile.hpp>
#include <cukload/device.hpp>
#include <cukload/export.hpp>
#include <cukload/kernel.hpp>
#include <cukload/source.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload {

namespace detail {
class KernelCacheState;
}  // namespace detail

/// A kernel to get from a `KernelCache`. The lists are added to those of the cache's options. Fields are only ever
/// appended.
struct KernelRequest {
  Source source;
  /// As for `Module::kernel`. A name that ends in `>` is instantiated.
  std::string name{};
  std::vector<std::string> defines{};
  std::vector<Header> headers{};
  std::vector<std::string> flags{};
  /// More instances for the same module, such as those of variable templates.
  std::vector<std::string> instantiate{};
};

/// Fields are only ever appended.
struct KernelCacheOptions {
  /// Past this many modules, the least recently used are dropped. A module that the application holds is never dropped.
  std::size_t max_modules = 1024;
};

/// What a `KernelCache` has done. Fields are only ever appended.
struct KernelCacheStats {
  std::uint64_t hits = 0;      ///< Requests whose module was loaded already.
  std::uint64_t misses = 0;    ///< Requests that began a compile or a load.
  std::uint64_t joins = 0;     ///< Requests whose module an earlier request was still making, or had failed to make.
  std::uint64_t compiles = 0;  ///< Misses that the compiler's cache couldn't answer either, and that compiled.
  std::uint64_t failures = 0;  ///< Misses that ended in an error.
  std::uint64_t evictions = 0;
  std::size_t modules = 0;  ///< Those that the cache holds now.
  std::size_t pending = 0;  ///< Those that are queued or being made now.
};

/// Compiles kernels on demand, and keeps them loaded. Copies share their state, and any thread may use them.
///
/// Requests for the same source and options share one compile and one module, unless they name different template
/// instances. A request that hits touches no file and makes no driver call. The cache reads each header and linked file
/// once, and **doesn't notice later edits** until you call `reload`.
class CUKLOAD_API KernelCache {
public:
  /// Compiles with the device's compiler. Reads the files in `options.link` now.
  explicit KernelCache(const Device& device, CompileOptions options = {}, const KernelCacheOptions& limits = {});

  /// Waits for the kernel if it isn't loaded yet. An error in the source is remembered, and thrown again at once.
  [[nodiscard]] Kernel get(const Source& source, std::string_view name) const;
  [[nodiscard]] Kernel get(const KernelRequest& request) const;

  /// The kernel if it is loaded. Otherwise queues it and returns nothing, or throws its error. Never waits.
  [[nodiscard]] std::optional<Kernel> try_get(const Source& source, std::string_view name) const;
  [[nodiscard]] std::optional<Kernel> try_get(const KernelRequest& request) const;

  /// Queues the kernel to be compiled and loaded. Never waits, and leaves any error for a later request to throw.
  void prefetch(const Source& source, std::string_view name) const;
  void prefetch(const KernelRequest& request) const;

  /// Compiles in parallel, and loads as `Device::load_all` does. If a request fails, the others are still loaded, and
  /// the first error is thrown.
  [[nodiscard]] std::vector<Kernel> get_all(const std::vector<KernelRequest>& requests) const;

  /// Writes a request for each module that the cache holds to a file, for a later run to `preload`.
  void save_requests(const std::filesystem::path& file) const;

  /// Loads the saved requests as `get_all` does. A source that came from a file is read again. Returns a message for
  /// each request that failed. Throws `io` if the file can't be read, and `bad_option` if it isn't such a list.
  std::vector<std::string> preload(const std::filesystem::path& file) const;  // NOLINT(modernize-use-nodiscard)

  /// The source in a file, which is read once, as headers are.
  [[nodiscard]] Source file(const std::filesystem::path& path) const;

  /// Forgets every file, module and error, so that later requests read the files anew. Kernels that the application
  /// holds stay as they are, and so does any `Source`.
  void reload() const;

  [[nodiscard]] KernelCacheStats stats() const;

private:
  std::shared_ptr<detail::KernelCacheState> state_;
};

}  // namespace cukload
