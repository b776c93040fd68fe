#include "harness/command/machines.hpp"
#include "support/os/file.hpp"

namespace cukload::test {

TEST_CASE("--save never replaces a file that isn't a NumPy file") {
  const Scratch folder;
  const auto source = folder.write("k.cu", "__global__ void k(int* out) {}");
  on_stand_in({"run", source, "zeros:1", "--save", "out=" + source.string()}).expect(2, {".npy"});
  CHECK(detail::read_file(source).starts_with("__global__"));
}

TEST_CASE("a dry run refuses a device that isn't there, and PTX that the driver can't read") {
  on_stand_in({"run", "today.ptx", "i32:zeros:1", "--dry-run", "--device", "9"}).expect(3, {"no device 9"});
  on_stand_in({"run", "future.ptx", "--dry-run"}).expect(1, {"9.9", "9.0"});
  without_gpu({"run", "future.ptx", "--dry-run"}).expect(1, {"9.9"});
}

}  // namespace cukload::test
