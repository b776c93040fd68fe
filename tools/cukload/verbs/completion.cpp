#include "options/completion/scripts.hpp"
#include "output/console.hpp"
#include "verbs/verbs.hpp"

namespace cukload::cli {

void completion(const Options& options, Json& document) {
  const std::string_view script = completion_script(options.shell);
  if (options.json) {
    document.set("shell", options.shell).set("script", script);
  } else {
    print(script);
  }
}

}  // namespace cukload::cli
