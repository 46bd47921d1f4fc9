// Threads that share out tasks within microseconds, and never wait for a thread that has no task
// in hand: a worker that the system has put aside only leaves more for the others.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "kernels/device.h"

namespace stylenet::kernels::cpu {

inline constexpr size_t kCacheLine = 64;

// One turn of a busy wait: spins at first, then offers the core to other threads.
void back_off(int turns);

class ThreadPool {
 public:
  // The caller of `run` counts as one of the threads. With `borrowed`, the pool starts none, and
  // each `run` uses up to that many of the lender's.
  explicit ThreadPool(int threads, ForkJoin borrowed = nullptr);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int threads() const { return threads_; }

  // Calls work(task, thread) for each task in [0, tasks), with denormals flushed to zero, and
  // returns when all have ended. Tasks start in order. `work` must not throw.
  template <class Work>
  void run(int tasks, const Work& work) {
    dispatch({tasks, &work, [](const void* erased, int task, int thread) {
                (*static_cast<const Work*>(erased))(task, thread);
              }});
  }

 private:
  struct Job {
    int tasks;
    const void* work;
    void (*call)(const void* work, int task, int thread);
  };

  static constexpr int kStop = -1;

  void dispatch(const Job& job);
  void run_on_borrowed_threads();
  void take_tasks(int thread);
  void serve(int thread);
  void stop();

  int threads_;
  ForkJoin borrowed_;
  // A thread reads `job_` only while it holds a task, when the job cannot end.
  Job job_{};
  alignas(kCacheLine) std::atomic<int> unclaimed_ = 0;
  alignas(kCacheLine) std::atomic<int> unfinished_ = 0;
  std::vector<std::thread> workers_;
};

}  // namespace stylenet::kernels::cpu
