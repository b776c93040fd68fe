// A library that takes a while to open. It raises SIGUSR1 as it begins, and again as it ends.

#include <chrono>
#include <csignal>
#include <thread>

namespace {

[[gnu::constructor]] void open_slowly() {
  static_cast<void>(std::raise(SIGUSR1));
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  static_cast<void>(std::raise(SIGUSR1));
}

}  // namespace
