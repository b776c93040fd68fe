#include "compile/workers/fixture.hpp"
#include "compile/workers/worker_pool.hpp"
#include "support/text.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <thread>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;
using detail::Dispatcher;
using detail::Stop;

fs::path proc(pid_t process, std::string_view part) { return fs::path("/proc") / std::to_string(process) / part; }

bool has_no_children() { return children_of(::getpid()).empty(); }

pid_t warm_worker(Dispatcher& engine) {
  REQUIRE(run(engine, small_job(), Place::worker).succeeded);
  return only_child();
}

/// Runs an endless job on the one worker, and calls `interrupt` once it is under way.
void check_interrupted(Dispatcher& engine, ErrorCode code, std::initializer_list<std::string_view> parts,
                       const std::function<void(pid_t, Stop&)>& interrupt) {
  const pid_t worker = warm_worker(engine);
  Stop stop;
  const std::jthread other([&] {
    await_work(worker);
    interrupt(worker, stop);
  });
  check_error(code, parts, [&] { (void)engine.run(endless_job(), Place::worker, stop); });
  CHECK(eventually(has_no_children));
}

void kill_worker(pid_t worker, Stop& /*stop*/) { ::kill(worker, SIGKILL); }

void lend_for_small_job(detail::WorkerPool& pool) {
  const Stop stop;
  CHECK(pool.with_worker("work", stop,
                         [&](detail::Executor& site) { CHECK(site.compile(small_job(), {}, stop).result.succeeded); }));
}

TEST_CASE("a worker gives what this process gives, and is reused after any kind of failure") {
  Dispatcher engine(toolkit(), {}, nullptr);
  detail::NvrtcJob large = small_job();
  large.code += std::string(3'000'000, ' ');
  for (const detail::NvrtcJob& job : {small_job(), job_for("wrong"), large}) {
    check_same(run(engine, job, Place::worker), run(engine, job, Place::here));
  }

  detail::NvrtcJob odd = small_job();
  odd.options.emplace_back("--no-such-option");
  const auto refusal = [&](Place place) {
    return check_error(ErrorCode::bad_option, {"--no-such-option"}, [&] { (void)run(engine, odd, place); });
  };
  CHECK(refusal(Place::worker) == refusal(Place::here));
  CHECK(run(engine, small_job(), Place::worker).succeeded);
  CHECK(engine.tally().workers_started == 1);
}

TEST_CASE("a worker links, and a CompileError keeps its class and log") {
  Dispatcher engine(toolkit(), {}, nullptr);
  const std::string ptx = detail::read_file(project_file("ptx/vadd.ptx"));
  detail::LinkJob job{.parts = {{.name = "vadd.ptx", .bytes = ptx}}, .target = "sm_90"};
  CHECK((engine.run(job, Place::worker, Stop()).output == engine.run(job, Place::here, Stop()).output));

  job.parts.front().bytes.replace(ptx.rfind("ret;"), 4, "nonsense;");
  const auto complaint = [&](Place place) -> std::string {
    try {
      (void)engine.run(job, place, Stop());
    } catch (const CompileError& error) {
      return error.what() + ('|' + error.log());
    }
    return {};
  };
  check_contains(complaint(Place::worker), {"nonsense"});
  CHECK(complaint(Place::worker) == complaint(Place::here));
  CHECK(engine.tally().workers_started == 1);
}

TEST_CASE("threads get a worker each, which outlives the thread but not the engine") {
  {
    Dispatcher engine(toolkit(), {}, nullptr);
    const detail::NvrtcResult expected = run(engine, small_job(), Place::here);
    {
      std::array<std::jthread, 3> threads;
      for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
          for (int round = 0; round < 3; ++round) check_same(run(engine, small_job(), Place::worker), expected);
        });
      }
    }
    const int started = engine.tally().workers_started;
    CHECK(started <= 3);
    check_same(run(engine, small_job(), Place::worker), expected);
    CHECK(engine.tally().workers_started == started);
  }
  CHECK(eventually(has_no_children));
}

TEST_CASE("a worker inherits no descriptor or blocked signal, and never loads the driver") {
  const Scratch scratch;
  const detail::Descriptor inheritable(::open(scratch.write("secret", "").c_str(), O_RDONLY));
  sigset_t blocked;
  sigset_t before;
  ::sigfillset(&blocked);
  ::pthread_sigmask(SIG_SETMASK, &blocked, &before);
  Dispatcher engine(toolkit(), {}, nullptr);
  const pid_t worker = warm_worker(engine);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);

  for (const auto& entry : fs::directory_iterator(proc(worker, "fd"))) {
    std::error_code closed;
    CHECK(fs::read_symlink(entry, closed).filename() != "secret");
  }
  CHECK(fs::read_symlink(proc(worker, "fd/1")) == "/dev/null");
  CHECK(fs::read_symlink(proc(worker, "fd/2")) == "/dev/null");
  CHECK_FALSE(detail::contains(detail::read_file(proc(worker, "maps")), "libcuda.so"));
  ::kill(worker, SIGUSR1);
  CHECK(eventually(has_no_children));
}

TEST_CASE("each job runs in the caller's current folder") {
  const Scratch scratch;
  const fs::path home = fs::current_path();
  Dispatcher engine(toolkit(), {}, nullptr);
  const detail::NvrtcJob job{.name = "k.cu", .code = "#include <local.h>\n", .options = {"--include-path=."}};
  for (const std::string name : {"first", "second"}) {
    fs::current_path(scratch.write(name + "/local.h", "#error in " + name + "\n").parent_path());
    check_contains(run(engine, job, Place::worker).log, {"in " + name});
  }
  fs::current_path(home);
  CHECK(engine.tally().workers_started == 1);
}

TEST_CASE("a crash costs its job and no other") {
  Dispatcher engine(toolkit(), {}, nullptr);
  check_interrupted(engine, ErrorCode::compiler_crashed, {"compiling k.cu", "SIGKILL"}, kill_worker);
  CHECK(run(engine, small_job(), Place::worker).succeeded);
}

TEST_CASE("a host may ignore SIGCHLD") {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  Dispatcher engine(toolkit(), {}, nullptr);
  check_interrupted(engine, ErrorCode::compiler_crashed, {"compiling k.cu", "died"}, kill_worker);
  CHECK(run(engine, small_job(), Place::worker).succeeded);
  (void)std::signal(SIGCHLD, before);
}

TEST_CASE("a worker that dies before it takes up a job costs nothing") {
  Dispatcher engine(toolkit(), {}, nullptr);
  const pid_t worker = warm_worker(engine);
  ::kill(worker, SIGSTOP);
  siginfo_t stopped{};
  REQUIRE_EQ(::waitid(P_PID, static_cast<id_t>(worker), &stopped, WSTOPPED), 0);
  const std::jthread killer([&] {
    ::usleep(50'000);  // Most likely with the request in its socket; either way must work.
    ::kill(worker, SIGKILL);
  });
  CHECK(run(engine, small_job(), Place::worker).succeeded);
  CHECK(eventually([&] { return has_ended(worker); }));
}

TEST_CASE("a stop kills the worker") {
  Dispatcher engine(toolkit(), {}, nullptr);
  check_interrupted(engine, ErrorCode::cancelled, {"compiling k.cu"}, [](pid_t, Stop& stop) { stop.cancel(); });
  check_interrupted(engine, ErrorCode::timed_out, {"compiling k.cu"},
                    [](pid_t, Stop& stop) { stop.allow_seconds(0.001); });
}

TEST_CASE("an idle worker ends and is reaped, and one that has grown is retired") {
  detail::WorkerPool impatient(toolkit(), {}, {.idle_ms = 300});
  lend_for_small_job(impatient);
  CHECK(eventually(has_no_children));
  lend_for_small_job(impatient);

  detail::WorkerPool frugal(toolkit(), {}, {.resident_bytes = 1 << 20});
  lend_for_small_job(frugal);
  lend_for_small_job(frugal);
  CHECK(frugal.started() == 2);
}

TEST_CASE("without this build's worker, jobs run in process") {
  const Scratch scratch;
  const auto script = [&](std::string_view name, const std::string& body) {
    const fs::path file = scratch.write(name, "#!/bin/sh\n" + body + "\n");
    fs::permissions(file, fs::perms::owner_all);
    return file;
  };
  const fs::path other_build =
      script("old", R"(printf '\37\0\0\0\0\0\0\0cukload worker 0123456789abcdef' >&0; exec sleep 60)");
  for (const fs::path& program : {scratch / "absent", script("quitter", "exit 0"), other_build}) {
    Dispatcher engine(toolkit(), {.worker_program = program}, nullptr);
    CHECK(run(engine, small_job(), Place::worker).succeeded);
    CHECK(engine.tally().workers_started == 0);
  }
  CHECK(eventually(has_no_children));
}

TEST_CASE("a forked copy of the host leaves the original's worker alone") {
  Dispatcher engine(toolkit(), {}, nullptr);
  const pid_t worker = warm_worker(engine);
  const pid_t copy = ::fork();
  if (copy == 0) ::_exit(run(engine, small_job(), Place::worker).succeeded ? engine.tally().workers_started : 0);
  int status = 0;
  REQUIRE(::waitpid(copy, &status, 0) == copy);
  CHECK(WEXITSTATUS(status) == 2);
  CHECK(warm_worker(engine) == worker);
}

TEST_CASE("a busy worker ends with a killed host, though a forked copy holds the socket open") {
  auto [ours, theirs] = detail::Channel::make_sockets();
  const pid_t host = ::fork();
  if (host == 0) {
    ours = {};
    Dispatcher engine(toolkit(), {}, nullptr);
    (void)run(engine, small_job(), Place::worker);
    pid_t worker = children_of(::getpid()).front();
    // The copy lives until the test closes its socket.
    if (::fork() == 0) ::_exit(static_cast<int>(::read(theirs.get(), &worker, 1)));
    if (::write(theirs.get(), &worker, sizeof worker) > 0) (void)run(engine, endless_job(), Place::worker);
    ::_exit(0);
  }
  theirs = {};
  pid_t worker = 0;
  REQUIRE(::read(ours.get(), &worker, sizeof worker) == sizeof worker);
  await_work(worker);
  ::kill(host, SIGKILL);
  ::waitpid(host, nullptr, 0);
  CHECK(eventually([&] { return has_ended(worker); }));
}

}  // namespace
}  // namespace cukload::test
