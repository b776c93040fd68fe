#pragma once

#include "attach/hook.hpp"
#include "attach/modules.hpp"

namespace cukload::attach {

enum class LaunchCall : std::uint8_t { plain, extended, cooperative, graph };

/// Counts a launch, and times it if it is one of its kernel's first.
int on_launch(const HookedCall& call, LaunchCall kind);

void forget_launches_of(const SeenModule& module);
int on_graph_destroy(const HookedCall& call);
/// A new context may get the handle of one that is gone, and must load its kernels again.
int on_context_end(const HookedCall& call);

/// Makes the file that launches are counted in, if this process has none yet.
void prepare_to_count();

}  // namespace cukload::attach
