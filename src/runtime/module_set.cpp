#include "runtime/module_set.hpp"

#include "image/binary/catalog.hpp"
#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace cukload::detail {
namespace {

/// Whether a lookup in a loaded image succeeds. The caller retries a miss in the catalog, which also knows the modules'
/// numbers and the other targets.
bool finds(const std::function<void()>& look) {
  try {
    look();
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::not_found) throw;
    return false;
  }
}

}  // namespace

void ModuleSet::load_sole(const MemberLocation& location) { sole_ = load({.location = location}).module; }

ModuleSymbol ModuleSet::kernel(std::string_view name) {
  refuse_forked_child();
  if (sole_ && finds([&] { static_cast<void>(sole_->image().kernel(name)); })) return {sole_, std::string(name)};
  return load(catalog_of(binary_, gpu_).kernel(binary_, name));
}

ModuleSymbol ModuleSet::global(std::string_view name) {
  refuse_forked_child();
  if (sole_ && finds([&] { static_cast<void>(sole_->image().global(name)); })) return {sole_, std::string(name)};
  return load(catalog_of(binary_, gpu_).global(binary_, name));
}

ModuleSymbol ModuleSet::load(FoundSymbol found) {
  const MemberLocation& location = found.location;
  const auto key = location.fitness == MemberFitness::links ? std::nullopt : std::optional(location.member);
  const std::scoped_lock lock(mutex_);
  auto known = loaded_.find(key);
  if (known == loaded_.end()) known = loaded_.emplace(key, load_(location)).first;
  return {.module = known->second, .name = std::move(found.symbol)};
}

std::vector<std::shared_ptr<ModuleState>> ModuleSet::loaded() const {
  refuse_forked_child();
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<ModuleState>> modules;
  modules.reserve(loaded_.size());
  for (const auto& [member, module] : loaded_) modules.push_back(module);
  return modules;
}

WarmUp ModuleSet::warm_up(const WarmUpOptions& options) const {
  WarmUp total;
  for (const auto& module : loaded()) {
    for (const WarmUpCost& cost : module->warm_up(options).steps) add_step(total, cost);
  }
  return total;
}

Costs ModuleSet::costs() const {
  Costs costs = costs_;
  for (const auto& module : loaded()) {
    const Costs own = module->costs();
    for (const Cost& cost : own.phases()) {
      // Each module's costs begin with the device's costs, which `costs_` already has.
      if (cost.phase != Phase::driver_init && cost.phase != Phase::context) add_cost(costs, cost);
    }
  }
  return costs;
}

void ModuleSet::refuse(std::string_view call) const {
  fail(ErrorCode::ambiguous, "{0} holds {1}, so {2} has no one answer; choose with holding(kernel).{2}", binary_.name(),
       counted(binary_.module_count(), "module"), call);
}

}  // namespace cukload::detail
