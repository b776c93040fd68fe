#include "job/build/job_spec.hpp"

namespace cukload::job {

JobSpec JobSpec::part_in(const std::optional<std::string>& other) const {
  JobSpec part{.file = other ? other_files.at(*other) : file, .build = build};
  if (other) part.build.links.clear();
  for (const LaunchSpec& launch : launches) {
    if (launch.file == other) part.launches.push_back(launch);
  }
  return part;
}

}  // namespace cukload::job
