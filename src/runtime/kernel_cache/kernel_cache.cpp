#include <cukload/error.hpp>

#include "compile/compiler_state.hpp"
#include "compile/requests/request_list.hpp"
#include "runtime/kernel_cache/module_table.hpp"
#include "runtime/load_batch.hpp"
#include "support/access.hpp"

#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cukload {

namespace detail {

/// Makes the modules that a kernel cache's table lacks.
class KernelCacheState {
public:
  KernelCacheState(const Device& device, CompileOptions options, const KernelCacheOptions& limits)
      : context_(Access::context(device)),
        compiler_(Access::state(Access::compiler(device))),
        options_(std::move(options)),
        table_(nullptr, limits.max_modules) {
    if (options_.gpu.empty()) options_.gpu = device.info().arch;
    reload();
  }

  [[nodiscard]] ModuleTable& table() noexcept { return table_; }

  void reload() { table_.reset(std::make_shared<FrozenInputs>(options_)); }

  [[nodiscard]] Kernel get(const RequestView& request) {
    if (std::optional<Kernel> kernel = table_.find(request)) return std::move(*kernel);
    const std::shared_ptr<CachedModule> entry = table_.claim(request).entry;
    // A request that is still in the queue is made here, so that the caller doesn't wait for those before it.
    if (!entry->is_begun.exchange(true)) {
      // NVRTC compiles one source at a time in a process, so a second thread's request goes to a worker.
      const std::unique_lock here(compiling_here_, std::try_to_lock);
      Stop stop;
      load_one(*entry, [&] { return entry->files->compile(entry->request, *compiler_, here.owns_lock(), stop); });
    }
    return table_.kernel(*entry, request.name);
  }

  [[nodiscard]] std::optional<Kernel> try_get(const RequestView& request) {
    if (std::optional<Kernel> kernel = table_.find(request)) return kernel;
    const std::shared_ptr<CachedModule> entry = prefetch(request);
    return table_.is_finished(*entry) ? std::optional(table_.kernel(*entry, request.name)) : std::nullopt;
  }

  std::shared_ptr<CachedModule> prefetch(const RequestView& request) {
    ModuleTable::Claim claim = table_.claim(request);
    if (!claim.is_new) return std::move(claim.entry);
    try {
      const std::scoped_lock lock(queued_mutex_);
      while (!queued_.empty() && queued_.front().ready()) queued_.pop_front();
      queued_.push_back(compiler_->queue().submit(request.source.name(), [this, entry = claim.entry](Stop& stop) {
        if (entry->is_begun.exchange(true)) throw Error(ErrorCode::cancelled, "another thread makes the module");
        load_one(*entry, [&] { return entry->files->compile(entry->request, *compiler_, false, stop); });
        return image_or_error(*entry);
      }));
    } catch (...) {
      if (!claim.entry->is_begun.exchange(true)) table_.finish(*claim.entry, nullptr, std::current_exception());
    }
    return std::move(claim.entry);
  }

  /// Returns each request's entry. An entry that another thread is making may not be finished yet.
  [[nodiscard]] std::vector<std::shared_ptr<CachedModule>> load_all(std::span<const KernelRequest> requests) {
    std::vector<std::shared_ptr<CachedModule>> entries;
    std::vector<std::pair<CachedModule*, PendingImage>> compiling;
    for (const KernelRequest& request : requests) {
      const ModuleTable::Claim claim = table_.claim(request);
      entries.push_back(claim.entry);
      if (claim.entry->is_begun.exchange(true)) continue;
      const auto compile = [this, &entry = *claim.entry](Stop& stop) {
        return entry.files->compile(entry.request, *compiler_, false, stop);
      };
      unless_failing(*claim.entry, [&] {
        compiling.emplace_back(claim.entry.get(), compiler_->queue().submit(request.source.name(), compile));
      });
    }

    std::vector<std::pair<CachedModule*, Image>> compiled;
    for (const auto& each : compiling)
      unless_failing(*each.first, [&] { compiled.emplace_back(each.first, each.second.get()); });

    std::optional<LoadBatch> batch;
    for (const auto& each : compiled) {
      unless_failing(*each.first, [&] {
        if (!batch) batch.emplace(context_);
        table_.finish(*each.first, batch->load(each.second), nullptr);
      });
    }
    return entries;
  }

private:
  /// Finishes the entry with any error that `step` throws, since other threads may be waiting for the entry.
  void unless_failing(CachedModule& entry, const std::function<void()>& step) {
    try {
      step();
    } catch (...) {
      table_.finish(entry, nullptr, std::current_exception());
    }
  }

  void load_one(CachedModule& entry, const std::function<Image()>& compile) {
    unless_failing(entry, [&] {
      const Image image = compile();
      table_.finish(entry, LoadBatch(context_).load(image), nullptr);
    });
    table_.trim();
  }

  /// The result of a queued job, which nobody reads.
  [[nodiscard]] static Image image_or_error(const CachedModule& entry) {
    if (entry.failure) std::rethrow_exception(entry.failure);
    return entry.module->image();
  }

  std::shared_ptr<Context> context_;
  std::shared_ptr<CompilerState> compiler_;
  CompileOptions options_;
  ModuleTable table_;
  std::mutex compiling_here_;
  std::mutex queued_mutex_;
  std::list<PendingImage> queued_;  // Last, because destroying these stops the jobs that use the members above.
};

}  // namespace detail

KernelCache::KernelCache(const Device& device, CompileOptions options, const KernelCacheOptions& limits)
    : state_(std::make_shared<detail::KernelCacheState>(device, std::move(options), limits)) {}

Kernel KernelCache::get(const Source& source, std::string_view name) const { return state_->get({source, name}); }

Kernel KernelCache::get(const KernelRequest& request) const { return state_->get(request); }

std::optional<Kernel> KernelCache::try_get(const Source& source, std::string_view name) const {
  return state_->try_get({source, name});
}

std::optional<Kernel> KernelCache::try_get(const KernelRequest& request) const { return state_->try_get(request); }

void KernelCache::prefetch(const Source& source, std::string_view name) const { state_->prefetch({source, name}); }

void KernelCache::prefetch(const KernelRequest& request) const { state_->prefetch(request); }

std::vector<Kernel> KernelCache::get_all(const std::vector<KernelRequest>& requests) const {
  const auto entries = state_->load_all(requests);
  state_->table().trim();
  std::vector<Kernel> kernels;
  kernels.reserve(requests.size());
  for (std::size_t i = 0; i < requests.size(); ++i)
    kernels.push_back(state_->table().kernel(*entries[i], requests[i].name));
  return kernels;
}

void KernelCache::save_requests(const std::filesystem::path& file) const {
  detail::write_request_list(file, state_->table().requests());
}

std::vector<std::string> KernelCache::preload(const std::filesystem::path& file) const {
  detail::ModuleTable& table = state_->table();
  std::vector<std::string> errors;
  for (const auto& entry : state_->load_all(detail::read_request_list(file, *table.files(), errors))) {
    try {
      std::ignore = table.wait_for(*entry);
    } catch (const Error& error) {
      errors.emplace_back(error.what());
    }
  }
  table.trim();
  return errors;
}

Source KernelCache::file(const std::filesystem::path& path) const { return state_->table().files()->source(path); }

void KernelCache::reload() const { state_->reload(); }

KernelCacheStats KernelCache::stats() const { return state_->table().stats(); }

}  // namespace cukload
