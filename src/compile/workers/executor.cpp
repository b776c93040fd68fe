#include "compile/workers/executor.hpp"

#include "support/text.hpp"

#include <vector>

namespace cukload::detail {

std::string describe_work(const NvrtcJob& job) { return "compiling " + job.name; }

std::string describe_work(const LinkJob& job) {
  std::vector<std::string> names;
  names.reserve(job.parts.size());
  for (const LinkPart& part : job.parts) names.push_back(part.name);
  return "linking " + join(names, " and ");
}

}  // namespace cukload::detail
