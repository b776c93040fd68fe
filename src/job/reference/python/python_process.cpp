#include "job/reference/python/python_process.hpp"

#include "reference_server.h"
#include "support/fail.hpp"
#include "support/os/find_program.hpp"

#include <unistd.h>

namespace cukload::job {

detail::Command python_command(std::string_view script, const std::vector<std::string>& arguments) {
  const auto python = detail::program_on_path("python3");
  if (!python) detail::fail(ErrorCode::unavailable, "there is no python3 on PATH");
  constexpr const char* launcher =
      "import sys; sys.path[:] = filter(None, sys.path); exec(compile(sys.argv.pop(1), '<cukload>', 'exec'))";
  detail::Command command{.words = {python->string(), "-B", "-u", "-c", launcher, std::string(script)}};
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  return command;
}

PythonProcess::PythonProcess(const std::filesystem::path& file, const std::string& function, int device)
    : PythonProcess(python_command(embedded::reference_server_py, {file.string(), function, std::to_string(device)}),
                    detail::Channel::make_sockets()) {}

PythonProcess::PythonProcess(const detail::Command& command, std::pair<detail::Descriptor, detail::Descriptor> sockets)
    : channel_(std::move(sockets.first)),
      child_(command, {.in = sockets.second.get(), .out = STDERR_FILENO, .err = STDERR_FILENO}, [] {}) {}

void PythonProcess::fail_ended() const { detail::fail(ErrorCode::io, "python3 {}", child_.wait_for_exit()); }

void PythonProcess::send(std::string_view bytes) const {
  if (!channel_.send(bytes, {}, [this] { return is_running(); })) fail_ended();
}

std::string PythonProcess::receive() const {
  auto message = channel_.receive([this] { return is_running(); });
  if (!message) fail_ended();
  return std::move(message->bytes);
}

}  // namespace cukload::job
