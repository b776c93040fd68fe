#pragma once

#include "options/options.hpp"
#include "output/json.hpp"

#include <functional>
#include <optional>
#include <span>
#include <string>

namespace cukload::cli {

/// "kernel.cu" or "3 files", for a message about the whole command.
[[nodiscard]] std::string input_name(const Options& options);
[[nodiscard]] std::string out_of_memory_message(std::string_view input_name);

/// Does the work, and returns whatever it throws as the error that the user sees. `options` is read only then.
[[nodiscard]] std::optional<Error> failure_of(const std::function<void()>& work, const Options& options);

/// Prints the error, and adds it to `document`.
void report_failure(const Error& error, Json& document);

}  // namespace cukload::cli
