#pragma once

#include "compile/requests/frozen_inputs.hpp"
#include "runtime/module_state.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace cukload::detail {

/// A request, without a copy of any of its parts.
struct RequestView {
  // NOLINTBEGIN(*-ref-data-members, *-explicit-*): a view lives only for one call.
  RequestView(const Source& its_source, std::string_view its_name) noexcept : source(its_source), name(its_name) {}
  RequestView(const KernelRequest& request) noexcept : source(request.source), name(request.name), lists(&request) {}

  const Source& source;
  // NOLINTEND(*-ref-data-members, *-explicit-*)
  std::string_view name;
  const KernelRequest* lists = nullptr;  ///< Null if the request adds nothing to the cache's options.
};

/// The module of one request, and of every other that differs at most in naming another of the module's kernels.
struct CachedModule {
  CachedModule(KernelRequest first, std::shared_ptr<FrozenInputs> its_files) noexcept
      : request(std::move(first)), files(std::move(its_files)) {}

  KernelRequest request;
  std::shared_ptr<FrozenInputs> files;
  std::atomic<std::uint64_t> last_use = 0;
  std::atomic<bool> is_begun = false;  ///< Whoever sets this must make the module, and call `ModuleTable::finish`.

  // The table's lock guards the rest.
  std::shared_ptr<ModuleState> module;
  std::exception_ptr failure;
  /// By the names that were asked for. These own nothing, so that any other owner of `module` is the application.
  std::map<std::string, KernelState*, std::less<>> kernels;

  [[nodiscard]] bool is_finished() const noexcept { return module || failure; }
};

/// A kernel cache's modules: which exist, which are being made, and which to drop. Thread-safe.
class ModuleTable {
public:
  struct Claim {
    std::shared_ptr<CachedModule> entry{};
    bool is_new = false;  ///< The caller must begin to make the module, or queue it.
  };

  ModuleTable(std::shared_ptr<FrozenInputs> files, std::size_t max_modules) noexcept
      : max_modules_(max_modules), files_(std::move(files)) {}

  /// The kernel, if this very name has been answered before. Allocates nothing.
  [[nodiscard]] std::optional<Kernel> find(const RequestView& request);

  /// The request's entry, which is added if there is none.
  [[nodiscard]] Claim claim(const RequestView& request);

  /// Exactly one of `module` and `failure` is null.
  void finish(CachedModule& entry, std::shared_ptr<ModuleState> module, std::exception_ptr failure);

  [[nodiscard]] bool is_finished(const CachedModule& entry) const;

  /// Waits for the entry, and returns its module or throws its error. An error that may pass is forgotten.
  [[nodiscard]] std::shared_ptr<ModuleState> wait_for(CachedModule& entry);

  /// Waits for the entry, and looks the kernel up in it.
  [[nodiscard]] Kernel kernel(CachedModule& entry, std::string_view name);

  /// Drops the least recently used entries past the bound, except for those that are in use.
  void trim();

  /// Forgets every entry. Those that are being made still reach the callers that wait for them.
  void reset(std::shared_ptr<FrozenInputs> files);

  [[nodiscard]] std::shared_ptr<FrozenInputs> files() const;
  /// The requests of the loaded modules, the most recently used last.
  [[nodiscard]] std::vector<KernelRequest> requests() const;
  [[nodiscard]] KernelCacheStats stats() const;

private:
  using Entries = std::unordered_multimap<std::uint64_t, std::shared_ptr<CachedModule>>;

  [[nodiscard]] Entries::iterator entry_for(const RequestView& request, std::uint64_t hash);
  void touch(CachedModule& entry) noexcept { entry.last_use.store(++uses_, std::memory_order_relaxed); }

  std::size_t max_modules_;
  std::atomic<std::uint64_t> uses_ = 0;  // The number of requests, which also tells the time for `last_use`.
  mutable std::shared_mutex mutex_;      // Guards the rest.
  std::condition_variable_any finished_;
  std::shared_ptr<FrozenInputs> files_;
  Entries entries_;
  KernelCacheStats stats_;  // But for the hits and the modules.
};

}  // namespace cukload::detail
