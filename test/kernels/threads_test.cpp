// How the CPU back end shares out its work.
#include <atomic>
#include <fstream>
#include <vector>

#include "kernels/cpu/cores.h"
#include "kernels/cpu/lockstep.h"
#include "kernels/cpu/thread_pool.h"
#include "test/catch.h"
#include "test/scratch_folder.h"

using namespace stylenet::kernels::cpu;

TEST_CASE("a container's quota limits the cores") {
  const ScratchFolder folder;
  const auto cores_under = [&](const char* quota) {
    std::ofstream(folder / "cpu.max") << quota;
    return available_cores(folder / "cpu.max");
  };
  const int unlimited = available_cores(folder / "absent");
  CHECK(cores_under("max 100000\n") == unlimited);
  CHECK(cores_under("100000000 1000\n") == unlimited);
  CHECK(cores_under("100000 100000\n") == 1);
  CHECK(cores_under("10000 100000\n") == 1);
}

TEST_CASE("a pool runs each task of each job once") {
  ThreadPool pool(GENERATE(1, 2, 16));
  constexpr int kJobs = 40;
  std::vector<int> runs(kJobs);
  for (int tasks = 0; tasks < kJobs; ++tasks) pool.run(tasks, [&](int task, int) { ++runs[task]; });
  for (int task = 0; task < kJobs; ++task) CHECK(runs[task] == kJobs - 1 - task);
}

TEST_CASE("a pool works on borrowed threads, however many the lender has") {
  static int lent = 0;
  lent = GENERATE(1, 3, 5);
  ThreadPool pool(3, [](void (*work)(void*), void* data, unsigned, unsigned) {
    std::vector<std::jthread> team;
    team.reserve(lent);
    for (int thread = 0; thread < lent; ++thread) team.emplace_back(work, data);
  });
  std::vector<int> ran_on(20, -1);
  pool.run(20, [&](int task, int thread) {
    ran_on[task] = thread;
    std::this_thread::yield();
  });
  for (const int thread : ran_on) CHECK((0 <= thread && thread < std::min(lent, pool.threads())));
}

TEST_CASE("borrowed threads are not held to the caller's cores") {
  const int threads = available_cores() + 1;
  const auto alone = [](void (*work)(void*), void* data, unsigned, unsigned) { work(data); };
  const auto opened =
      stylenet::kernels::open_device("cpu", {.threads = threads, .borrowed_threads = alone});
  CHECK_THAT(opened.device->description(), mentions(std::to_string(threads) + " threads"));
}

TEST_CASE("a round starts only after the one before, however many threads turn up") {
  constexpr int kSlices = 4;
  constexpr int kRounds = 300;
  ThreadPool pool(GENERATE(1, 2, 7));
  Lockstep lockstep(kSlices);
  std::atomic<int> ended = 0;
  std::atomic<int> out_of_turn = 0;
  pool.run(kSlices, [&](int own, int) {
    lockstep.run(kRounds, own, [&](int round, int) {
      if (ended++ / kSlices != round) ++out_of_turn;
    });
  });
  CHECK(ended == kSlices * kRounds);
  CHECK(out_of_turn == 0);
}
