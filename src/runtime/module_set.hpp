#pragma once

#include <cukload/binary.hpp>

#include "runtime/module_state.hpp"

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

struct FoundSymbol;
struct MemberLocation;

/// A module, and the name by which it knows a kernel or global.
struct ModuleSymbol {
  std::shared_ptr<ModuleState> module{};
  std::string name{};
};

/// The modules of a file that may hold several, such as a library. Each module is loaded once, when one of its kernels
/// or globals is first asked for.
class ModuleSet {
public:
  using LoadFunction = std::function<std::shared_ptr<ModuleState>(const MemberLocation&)>;

  ModuleSet(Binary binary, std::string gpu, LoadFunction load, Costs costs) noexcept
      : binary_(std::move(binary)), gpu_(std::move(gpu)), load_(std::move(load)), costs_(std::move(costs)) {}

  /// Loads the one module that has all the code. Call it before the set is shared.
  void load_sole(const MemberLocation& location);
  /// Null if the code is spread over several modules.
  [[nodiscard]] const std::shared_ptr<ModuleState>& sole() const noexcept { return sole_; }

  [[nodiscard]] ModuleSymbol kernel(std::string_view name);
  [[nodiscard]] ModuleSymbol global(std::string_view name);

  /// Each covers the modules that are loaded so far.
  [[nodiscard]] WarmUp warm_up(const WarmUpOptions& options) const;
  [[nodiscard]] Costs costs() const;

  /// Throws `ambiguous` for a call that makes sense for one module only.
  [[noreturn]] void refuse(std::string_view call) const;

private:
  [[nodiscard]] ModuleSymbol load(FoundSymbol found);
  [[nodiscard]] std::vector<std::shared_ptr<ModuleState>> loaded() const;

  Binary binary_;
  std::string gpu_;
  LoadFunction load_;
  Costs costs_;
  std::shared_ptr<ModuleState> sole_;

  mutable std::mutex mutex_;
  /// Keyed by member. All relocatable code is linked into one module, whose key is empty.
  std::map<std::optional<std::size_t>, std::shared_ptr<ModuleState>> loaded_;
};

}  // namespace cukload::detail
