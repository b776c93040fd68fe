#include "harness/command/mock_ncu.hpp"

#include "support/os/file.hpp"

namespace cukload::test {

MockNcu::MockNcu() {
  toolkit.install("ncu", R"sh(
if [ "$1" = --import ]; then exec cat "$2"; fi
echo "LC_ALL=$LC_ALL $*" > "$TOOLKIT/words"
while [ "$2" != run ]; do
  case $1 in --log-file) log=$2;; --export) report=$2;; esac
  shift
done
"$@"
status=$?
: > "$log"
cp "$TOOLKIT/page" "${report:-$log}"
exit $status)sh");
}

std::string MockNcu::raw_page(Values values) {
  values.insert({{"gpu__time_duration.sum", "25,600"},
                 {"sm__cycles_active.sum", "1,000,000"},
                 {"launch__grid_size", "4,096"},
                 {"launch__sm_count", "132"},
                 {occupancy, "80.96"},
                 {dram, "30.00"},
                 {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", "32,768"},
                 {load_sectors, "131,072"},
                 {"memory_l2_theoretical_sectors_global", "262,144"},
                 {"memory_l2_theoretical_sectors_global_ideal", "262,144"},
                 {"memory_l1_wavefronts_shared", "500,000"},
                 {"memory_l1_wavefronts_shared_ideal", "500,000"},
                 {"l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", "0"},
                 {"l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", "0"},
                 {"smsp__average_warps_issue_stalled_selected_per_issue_active.ratio", "1.00"},
                 {"smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio", "3.00"},
                 {"smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio", "6.00"}});
  std::string names = R"("ID","Kernel Name")";
  std::string units = R"("","")";
  std::string row = R"x("0","put(int *, ""x"")")x";
  for (const auto& [name, value] : values) {
    names += ",\"" + name + '"';
    units += ",\"%\"";
    row += ",\"" + value + '"';
  }
  return "==PROF== Connected to process 1\n" + names + '\n' + units + '\n' + row + '\n';
}

StandInOutcome MockNcu::profile(const std::string& page, const Words& rest, const Words& settings) const {
  detail::write_file(toolkit.path() / "page", page);
  return on_stand_in(joined({"profile", "today.ptx", "i32:zeros:10"}, rest), settings, toolkit.environment());
}

std::string MockNcu::bottleneck(const Values& values) const {
  return profile(raw_page(values), {"--json"}).json()["bottlenecks"].at(0)["kind"].text();
}

std::string MockNcu::words() const { return detail::read_file(toolkit.path() / "words"); }

}  // namespace cukload::test
