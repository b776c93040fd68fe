// Structs and arrays of pointers, from their words to the bytes that the driver gets.

#include "harness/command/machines.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

Words words_for(const std::string& kernel, const Words& rest) {
  return joined({"run", "verdicts/fields.cu", "-k", kernel, "--grid", "1", "--block", "1"}, rest);
}

std::string bytes_of(const std::string& kernel, const Words& rest) {
  const StandInOutcome outcome = on_stand_in(words_for(kernel, rest));
  REQUIRE_MESSAGE(outcome.launches.size() == 1, outcome);
  return outcome.launches.front().substr(outcome.launches.front().rfind(' ') + 1);
}

Outcome planned(const std::string& kernel, const Words& rest) {
  return without_gpu(words_for(kernel, joined(rest, {"--dry-run"})));
}

TEST_CASE("fields are taken in order or by name, in the types that the source gives them") {
  const std::string expected =
      "04000000"
      "00000040"
      "0000000000000000";
  for (const Words& words : {Words{"p=4,2,null"},
                             {"p=i32:4,2,null", "--compiler", "nvcc"},
                             {"p.scale=2", "p.n=4"},
                             {"p={x=null,n=2+2,scale=p.n/2}", "--dialect", "nvrtc"}})
    CHECK_EQ(bytes_of("plain", words), expected);
}

TEST_CASE("bases, arrays, vectors, enums, bit-fields, unions and halves are laid out as the compiler does") {
  const std::string expected =
      "07000000"
      "0000803f0000004000000000"
      "0000404000008040"
      "fd0d0800"
      "0000803f"
      "003c000000000000"
      "0900000000000000";
  for (const char* compiler : {"nvrtc", "nvcc"}) {
    CHECK_EQ(bytes_of("mixed", {"p=7,{1,2},3,4,max,5,257,0x3f800000,1,i64:9", "--compiler", compiler}), expected);
  }
  CHECK_EQ(bytes_of("mixed", {"p.tag=7", "p.weights=1,2", "p.origin.x=3", "p.origin.y=4", "p.mode=Mode::max", "p.low=5",
                              "p.high=257", "p.real=1", "p.half=1", "p.count=9"}),
           expected);
}

TEST_CASE("a type that is a template's member is known too") {
  for (const char* compiler : {"nvrtc", "nvcc"}) {
    const StandInOutcome outcome = on_stand_in(words_for("dependent", {"2", "i32:8,2", "--compiler", compiler}));
    REQUIRE_MESSAGE(outcome.launches.size() == 1, outcome);
    check_contains(outcome.launches.front(), {" 0000000000000040 0800000000000040"});
  }
}

TEST_CASE("an array that is given again starts from zeros") {
  CHECK_EQ(bytes_of("mixed", {"p=7,{1,2,3},3,4,0,0,0,0,1,9", "p.weights={5}"}),
           bytes_of("mixed", {"p=7,{5},3,4,0,0,0,0,1,9"}));
}

TEST_CASE("padding needn't be given, but may be") {
  CHECK_EQ(bytes_of("padded", {"p=i8:1,i32:0,0,0,f32:2,0,0,0"}), bytes_of("padded", {"p=1,2"}));
}

TEST_CASE("a field is checked as a parameter is") {
  planned("plain", {"p=4,i32:2,null"}).expect(2, {"float p.scale", "not i32"});
  planned("plain", {"p=2.5,2,null"}).expect(2, {"int p.n"});
  planned("plain", {"p=4,2"}).expect(2, {"lacks a value for p.x"});
  planned("plain", {"p=4,2,null,1"}).expect(2, {"'1' is left over"});
  planned("plain", {"p.m=4"}).expect(2, {"no field 'm'", "int n, float scale"});
  planned("plain", {"p.x=rand:4"}).expect(2, {"--buffer"});
  planned("plain", {"p={n=4"}).expect(2, {"quote"});
  planned("mixed", {"p=7,{},3,4,0,8,0,0,1,9"}).expect(2, {"3 bits of p.low"});
  planned("padded", {}).expect(2, {"char first, float second"});
}

TEST_CASE("a field can size a buffer, and a global has fields too") {
  planned("plain", {"p.n=5", "p.x=@x", "--buffer", "x=f32:rand:p.nx2", "--show-command"}).expect(0, {"x=f32:rand:5x2"});
  planned("plain", {"--set", "settings=1,2,null", "--set", "settings.scale=3"}).expect(0, {"scale=3"});
  planned("plain", {"--set", "settings.n=0.5"}).expect(2, {"settings.scale"});
}

TEST_CASE("arrays of pointers and of structs are checked") {
  const auto array = [](const std::string& kernel, const Words& rest) {
    return without_gpu(
        joined({"run", "verdicts/outputs.cu", "-k", kernel, "--buffer", "a=f32:1,2", "--dry-run"}, rest));
  };
  array("batched", {"[@a,@a+1,null]", "zeros:3"}).expect(0);
  array("batched", {"[@a,@b]", "zeros:3"}).expect(2, {"@b", "xs[1]"});
  array("batched", {"[@a]", "[1,2]"}).expect(2, {"leave out the brackets"});
  array("batched", {}).expect(2, {"xs=[@a"});
  array("grouped", {"[{@a,@a,1,2},{from=@a,to=null,n=1,scale=2}]"}).expect(0);
  array("grouped", {"[{@a,@a,1,2},{@a,@a,40000,2}]"}).expect(2, {"groups[1].n"});
}

TEST_CASE("inspect shows a struct's layout") {
  const Json kernels = without_gpu({"inspect", "verdicts/fields.cu", "--json"}).json()["kernels"];
  const Json fields = kernels.named("mixed")["params"].at(0)["fields"];
  CHECK_EQ(fields.named("weights")["type"].text(), "float[3]");
  CHECK_EQ(fields.named("origin.y")["offset"].number(), 20);
  CHECK_EQ(fields.named("high")["bits"].number(), 9);
  without_gpu({"inspect", "verdicts/outputs.cu", "-k", "grouped"}).expect(0, {"+24", "groups[].scale"});
}

}  // namespace
}  // namespace cukload::test
