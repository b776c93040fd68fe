#pragma once

#include <functional>

namespace cukload::detail {

/// The cores that this process may use, which under mpirun or a container can be few of the machine's.
[[nodiscard]] unsigned usable_cores() noexcept;

/// Runs `work` on a thread with a very large stack and waits for it, passing on what it throws.
///
/// NVIDIA's compilers recurse deeply, and the caller's thread may have a small stack. NVRTC's own remedy
/// raises the whole process's limit, which a library mustn't do, and helps only the main thread.
void run_on_large_stack(const std::function<void()>& work);

}  // namespace cukload::detail
