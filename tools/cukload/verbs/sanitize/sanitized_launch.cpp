#include "verbs/sanitize/sanitized_launch.hpp"

#include "job/run/stepping.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"
#include "verbs/shared/session.hpp"

namespace cukload::cli {

bool is_under_sanitizer() { return detail::environment(sanitizer_variable).has_value(); }

void launch_under_sanitizer(Options options) {
  const std::filesystem::path folder = detail::environment(sanitizer_variable).value_or("");
  SanitizerRequest request;
  if (!detail::unpack(detail::read_file(folder / sanitizer_request_file), request))
    detail::fail(ErrorCode::bad_option, "{} is for cukload's own use; unset it", sanitizer_variable);
  options.against = request.job == 0 ? std::vector<ReferenceWords>() : std::vector{options.against.at(request.job - 1)};
  options.variant.emplace();
  for (std::size_t i = 0; i < request.varied_names.size(); ++i)
    options.variant->values.emplace_back(request.varied_names[i], request.varied_values.at(i));

  Session session(options);
  SanitizedRecord record;
  const auto save = [&] { detail::write_file(folder / sanitizer_record_file, detail::pack(record)); };
  try {
    const PlannedJobs& planned = session.plan(session.open(options));
    const job::Job& job = request.job == 0 ? planned.job : planned.references.front().job;
    const Device device = session.runner().device();
    const auto loaded = std::make_shared<job::LoadedJob>(device, job);
    loaded->settle_shapes();
    loaded->allocate(job::Guards::off);
    loaded->upload(request.leaves_outputs_uninitialised ? job::AssumedOutputs::uninitialised
                                                        : job::AssumedOutputs::cleared);
    for (const Memory& memory : loaded->memories()) record.addresses.push_back(memory.native());
    save();
    static_cast<void>(job::launch_step_by_step(device, job, loaded, options.run.timeout_seconds));
  } catch (const Error& error) {
    record.code = error.code();
    record.error = error.what();
  }
  record.has_ended = true;
  save();
}

}  // namespace cukload::cli
