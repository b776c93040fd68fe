#pragma once

#include <functional>
#include <thread>

namespace cukload::detail {

/// How many cores this process may use. Under mpirun or in a container, that can be far fewer than the machine has.
[[nodiscard]] unsigned usable_cores() noexcept;

/// Starts a thread that blocks every signal, since the application's signals must go to its own threads.
[[nodiscard]] std::thread start_thread_without_signals(std::function<void()> work);

/// Runs `work` on a thread with a very large stack, waits for the thread, and rethrows any exception.
///
/// NVIDIA's compilers recurse deeply, and the caller's thread may have a small stack. NVRTC's own remedy
/// raises the whole process's limit, which a library mustn't do, and helps only the main thread.
void run_on_large_stack(const std::function<void()>& work);

}  // namespace cukload::detail
