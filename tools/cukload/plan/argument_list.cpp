#include "plan/plan.hpp"

namespace cukload::cli {

ArgumentList Plan::arguments(std::span<const std::uint64_t> addresses) const {
  ArgumentList list;
  for (const Binding& param : params) list.add_bytes(param.resolved(addresses));
  return list;
}

}  // namespace cukload::cli
