#include "output/failure.hpp"

#include "output/console.hpp"
#include "output/explain.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <new>
#include <system_error>

namespace cukload::cli {

std::string input_name(const Options& options) {
  if (options.files.empty()) return "the command line";
  return options.files.size() == 1 ? options.files.front() : detail::counted(options.files.size(), "file");
}

std::string out_of_memory_message(std::string_view input_name) {
  return fmt::format("the host ran out of memory while working on {}; free some, or raise this process's limit",
                     input_name);
}

std::optional<Error> failure_of(const std::function<void()>& work, const Options& options) {
  const auto out_of_memory = [&] {
    return Error(ErrorCode::out_of_memory, out_of_memory_message(input_name(options)));
  };
  try {
    work();
    return std::nullopt;
  } catch (const job::KernelChoiceNeeded& error) {
    return with_commands(error, options.words);
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  } catch (const std::system_error& error) {
    // A thread that can't start throws one of these codes.
    const bool lacks_memory =
        error.code() == std::errc::resource_unavailable_try_again || error.code() == std::errc::not_enough_memory;
    return lacks_memory ? out_of_memory() : Error(ErrorCode::io, error.what());
  } catch (const std::exception& error) {
    return Error(ErrorCode::io, error.what());
  }
}

void report_failure(const Error& error, Json& document) {
  document.set("error", error);
  print_diagnostic("error", error.what());
}

}  // namespace cukload::cli
