#pragma once

#include <cukload/timing.hpp>

#include "job/bench/bench_spec.hpp"
#include "job/job.hpp"

#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace cukload::job {

/// A function in a user's Python file, which computes a job's results from its inputs. It is loaded in a process of its
/// own, and again if a file that it has read changes.
///
/// An exception in the user's code is thrown as `io`, with its traceback.
class PythonFunction {
public:
  /// `kept_in` names a file that keeps the latest results for another process to find. Throws `unavailable` without a
  /// python3.
  PythonFunction(std::filesystem::path file, std::string name, int device, std::filesystem::path kept_in = {});
  PythonFunction(const PythonFunction&) = delete;
  PythonFunction(PythonFunction&&) = delete;
  PythonFunction& operator=(const PythonFunction&) = delete;
  PythonFunction& operator=(PythonFunction&&) = delete;
  ~PythonFunction();

  /// "ref.py:layer_norm".
  [[nodiscard]] std::string label() const;
  /// The file, and the others that Python has opened for it, other than those of installed packages.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;

  /// Throws `bad_argument` if the job has nothing for one of the function's parameters.
  void require_inputs(const Job& job);
  /// The results by name. A lone result has the empty name. The function isn't called again for the same inputs.
  [[nodiscard]] std::vector<std::pair<std::string, Array>> call(const Job& job);
  /// The GPU's time for a call. It has no samples unless the function takes CUDA tensors and no NumPy array.
  [[nodiscard]] Timing time(const Job& job, const BenchSpec& spec);

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cukload::job
