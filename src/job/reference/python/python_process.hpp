#pragma once

#include "compile/workers/channel.hpp"
#include "compile/workers/child.hpp"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::job {

/// The command that runs `script` in the `python3` on `PATH`, which imports nothing from the current folder. Throws
/// `unavailable` if there is no such program.
[[nodiscard]] detail::Command python_command(std::string_view script, const std::vector<std::string>& arguments);

/// A Python process that has loaded a user's function, and runs reference_server.py. What it prints goes to standard
/// error.
class PythonProcess {
public:
  /// Doesn't wait for the function to load.
  PythonProcess(const std::filesystem::path& file, const std::string& function, int device);

  /// Both throw `io` if the process has ended.
  void send(std::string_view bytes) const;
  [[nodiscard]] std::string receive() const;

  [[nodiscard]] bool is_running() const noexcept { return child_.is_running(); }

private:
  PythonProcess(const detail::Command& command, std::pair<detail::Descriptor, detail::Descriptor> sockets);
  [[noreturn]] void fail_ended() const;

  detail::Channel channel_;
  detail::Child child_;
};

}  // namespace cukload::job
