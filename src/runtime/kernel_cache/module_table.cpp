#include "runtime/kernel_cache/module_table.hpp"

#include <cukload/error.hpp>

#include "support/access.hpp"
#include "support/hash.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>

namespace cukload::detail {
namespace {

std::uint64_t hash_of(const RequestView& request) noexcept {
  std::uint64_t hash = checksum(digest_of(request.source).substr(0, 16));
  const auto add = [&](std::string_view text) { hash = hash * 31 + checksum(text); };
  add(instance_in(request.name));
  if (request.lists == nullptr) return hash;
  for (const auto* list : {&request.lists->defines, &request.lists->flags, &request.lists->instantiate})
    std::ranges::for_each(*list, add);
  for (const Header& header : request.lists->headers) add(header.text);
  return hash;
}

bool has_same_module(const KernelRequest& known, const RequestView& request) noexcept {
  if (digest_of(known.source) != digest_of(request.source) || instance_in(known.name) != instance_in(request.name))
    return false;
  const KernelRequest* asked = request.lists;
  if (asked == nullptr)
    return known.defines.empty() && known.headers.empty() && known.flags.empty() && known.instantiate.empty();
  const auto is_same = [](const Header& one, const Header& other) {
    return one.name == other.name && one.text == other.text;
  };
  return known.defines == asked->defines && known.flags == asked->flags && known.instantiate == asked->instantiate &&
         std::ranges::equal(known.headers, asked->headers, is_same);
}

/// Whether the same files and options would give the same error again.
bool is_lasting(const std::exception_ptr& failure) noexcept {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    const ErrorCode code = error.code();
    return code == ErrorCode::compile_failed || code == ErrorCode::link_failed || code == ErrorCode::not_found ||
           code == ErrorCode::wrong_target;
  } catch (...) {
    return false;
  }
}

Kernel kernel_handle(const std::shared_ptr<ModuleState>& module, KernelState* kernel) {
  return Access::make<Kernel>(std::shared_ptr<KernelState>(module, kernel));
}

}  // namespace

ModuleTable::Entries::iterator ModuleTable::entry_for(const RequestView& request, std::uint64_t hash) {
  const auto [first, last] = entries_.equal_range(hash);
  const auto found =
      std::find_if(first, last, [&](const auto& entry) { return has_same_module(entry.second->request, request); });
  return found == last ? entries_.end() : found;
}

std::optional<Kernel> ModuleTable::find(const RequestView& request) {
  refuse_forked_child();
  const std::uint64_t hash = hash_of(request);
  const std::shared_lock lock(mutex_);
  const auto found = entry_for(request, hash);
  if (found == entries_.end()) return std::nullopt;
  CachedModule& entry = *found->second;
  const auto kernel = entry.kernels.find(request.name);
  if (kernel == entry.kernels.end()) return std::nullopt;
  touch(entry);
  return kernel_handle(entry.module, kernel->second);
}

ModuleTable::Claim ModuleTable::claim(const RequestView& request) {
  refuse_forked_child();
  const std::uint64_t hash = hash_of(request);
  const std::scoped_lock lock(mutex_);
  auto found = entry_for(request, hash);
  const bool is_new = found == entries_.end();
  if (is_new) {
    KernelRequest whole = request.lists != nullptr
                              ? *request.lists
                              : KernelRequest{.source = request.source, .name = std::string(request.name)};
    found = entries_.emplace(hash, std::make_shared<CachedModule>(std::move(whole), files_));
    ++stats_.misses;
    ++stats_.pending;
  } else if (!found->second->module) {
    ++stats_.joins;
  }
  touch(*found->second);
  return {.entry = found->second, .is_new = is_new};
}

void ModuleTable::finish(CachedModule& entry, std::shared_ptr<ModuleState> module, std::exception_ptr failure) {
  const std::scoped_lock lock(mutex_);
  --stats_.pending;
  if (failure) ++stats_.failures;
  if (module && module->image().origin().cache != CacheUse::hit) ++stats_.compiles;
  entry.module = std::move(module);
  entry.failure = std::move(failure);
  finished_.notify_all();
}

bool ModuleTable::is_finished(const CachedModule& entry) const {
  const std::shared_lock lock(mutex_);
  return entry.is_finished();
}

std::shared_ptr<ModuleState> ModuleTable::wait_for(CachedModule& entry) {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [&] { return entry.is_finished(); });
  if (entry.module) return entry.module;
  if (!is_lasting(entry.failure))
    std::erase_if(entries_, [&](const auto& each) { return each.second.get() == &entry; });
  std::rethrow_exception(entry.failure);
}

Kernel ModuleTable::kernel(CachedModule& entry, std::string_view name) {
  const std::shared_ptr<ModuleState> module = wait_for(entry);
  KernelState& found = module->kernel(name);
  const std::scoped_lock lock(mutex_);
  entry.kernels.emplace(name, &found);
  return kernel_handle(module, &found);
}

void ModuleTable::trim() {
  std::vector<std::shared_ptr<CachedModule>> dropped;  // Destroyed after the lock is released.
  const std::scoped_lock lock(mutex_);
  if (entries_.size() <= max_modules_) return;

  std::vector<Entries::iterator> unused;
  for (auto at = entries_.begin(); at != entries_.end(); ++at) {
    const CachedModule& entry = *at->second;
    if (entry.is_finished() && at->second.use_count() == 1 && entry.module.use_count() <= 1) unused.push_back(at);
  }
  const auto count = static_cast<std::ptrdiff_t>(std::min(unused.size(), entries_.size() - max_modules_));
  std::ranges::nth_element(unused, unused.begin() + count, {},
                           [](const Entries::iterator& at) { return at->second->last_use.load(); });
  for (const Entries::iterator& at : unused | std::views::take(count)) {
    dropped.push_back(std::move(at->second));
    entries_.erase(at);
    ++stats_.evictions;
  }
}

void ModuleTable::reset(std::shared_ptr<FrozenInputs> files) {
  refuse_forked_child();
  Entries dropped;  // Destroyed after the lock is released.
  const std::scoped_lock lock(mutex_);
  dropped.swap(entries_);
  files_ = std::move(files);
}

std::shared_ptr<FrozenInputs> ModuleTable::files() const {
  refuse_forked_child();
  const std::shared_lock lock(mutex_);
  return files_;
}

std::vector<KernelRequest> ModuleTable::requests() const {
  refuse_forked_child();
  std::map<std::uint64_t, KernelRequest> by_last_use;
  {
    const std::shared_lock lock(mutex_);
    for (const auto& [hash, entry] : entries_) {
      if (entry->module) by_last_use.emplace(entry->last_use.load(), entry->request);
    }
  }
  std::vector<KernelRequest> all;
  std::ranges::move(by_last_use | std::views::values, std::back_inserter(all));
  return all;
}

KernelCacheStats ModuleTable::stats() const {
  refuse_forked_child();
  const std::shared_lock lock(mutex_);
  KernelCacheStats stats = stats_;
  stats.hits = uses_.load() - stats.misses - stats.joins;
  stats.modules = static_cast<std::size_t>(
      std::ranges::count_if(entries_, [](const auto& each) { return each.second->module != nullptr; }));
  return stats;
}

}  // namespace cukload::detail
