#include "source/launches/host_launches.hpp"

#include <map>

namespace cukload::detail {

class HostLaunches::Skeleton {
public:
  std::vector<Launch> launches;
};

HostLaunches::HostLaunches(std::span<const MacroToken> tokens, std::span<const Entity> entities)
    : skeleton_(std::make_unique<Skeleton>()) {
  std::map<std::string_view, std::string> kernels;
  for (const Entity& entity : entities) {
    if (entity.is_kernel && entity.is_template && !entity.names.empty()) {
      kernels[entity.names.front()] = qualified_name(entity.scope, entity.names.front());
    }
  }
  for (const Entity& entity : entities) {
    if (entity.on_device) continue;
    for (const MacroToken& token : entity.tokens.of(tokens)) {
      if (auto kernel = kernels.extract(token.text)) skeleton_->launches.push_back({kernel.mapped(), token.site});
    }
  }
}

HostLaunches::HostLaunches(HostLaunches&&) noexcept = default;
HostLaunches& HostLaunches::operator=(HostLaunches&&) noexcept = default;
HostLaunches::~HostLaunches() = default;

std::string HostLaunches::code() const { return {}; }
std::vector<std::string_view> HostLaunches::names() const { return {}; }
bool HostLaunches::caused(std::string_view diagnostic) { return diagnostic.starts_with("__cukload_launches:"); }
bool HostLaunches::retreat(std::span<const std::string> /*diagnostics*/) { return false; }
void HostLaunches::abandon() {}
std::vector<HostLaunches::Launch> HostLaunches::unresolved() const { return skeleton_->launches; }

}  // namespace cukload::detail
