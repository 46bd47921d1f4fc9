#include "kernels/cpu/thread_pool.h"

#include <algorithm>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace stylenet::kernels::cpu {
namespace {

constexpr int kTurnsBeforeYield = 256;
// About a millisecond: long enough to bridge the gaps between the ops of a step.
constexpr int kTurnsBeforeSleep = 2048;

// Gradients that fade along a sequence become denormal, which x86 processors are slow at.
class FlushDenormals {
#ifdef __SSE2__
 public:
  FlushDenormals() { _mm_setcsr(before_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushDenormals() { _mm_setcsr(before_); }

 private:
  unsigned before_ = _mm_getcsr();
#endif
};

}  // namespace

void back_off(int turns) {
  if (turns >= kTurnsBeforeYield) {
    std::this_thread::yield();
    return;
  }
#ifdef __SSE2__
  _mm_pause();
#endif
}

ThreadPool::ThreadPool(int threads, ForkJoin borrowed) : threads_(threads), borrowed_(borrowed) {
  if (borrowed != nullptr) return;
  try {
    for (int thread = 1; thread < threads; ++thread) {
      workers_.emplace_back([this, thread] { serve(thread); });
    }
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  unclaimed_ = kStop;
  unclaimed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::dispatch(const Job& job) {
  if (job.tasks <= 1 || threads_ == 1) {
    [[maybe_unused]] const FlushDenormals flush;
    for (int task = 0; task < job.tasks; ++task) job.call(job.work, task, 0);
    return;
  }
  job_ = job;
  unfinished_ = job.tasks;
  unclaimed_ = job.tasks;
  if (borrowed_ != nullptr) {
    run_on_borrowed_threads();
    return;
  }
  unclaimed_.notify_all();
  take_tasks(0);
  for (int turns = 0; unfinished_ > 0; turns = std::min(turns + 1, kTurnsBeforeYield)) {
    back_off(turns);
  }
}

// The team is always the lender's usual one, because GCC's runtime ends the threads that a smaller
// team leaves out. Denormals are flushed only inside it, because a new thread inherits that mode.
void ThreadPool::run_on_borrowed_threads() {
  struct Team {
    ThreadPool& pool;
    std::atomic<int> arrivals = 0;
  } team{*this};
  const auto work = [](void* data) {
    auto& [pool, arrivals] = *static_cast<Team*>(data);
    if (const int thread = arrivals++; thread < pool.threads_) pool.take_tasks(thread);
  };
  borrowed_(work, &team, 0, 0);
}

void ThreadPool::take_tasks(int thread) {
  [[maybe_unused]] const FlushDenormals flush;
  for (int left = unclaimed_; left > 0;) {
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    job_.call(job_.work, job_.tasks - left, thread);
    --unfinished_;
    left = unclaimed_;
  }
}

void ThreadPool::serve(int thread) {
  while (unclaimed_ != kStop) {
    take_tasks(thread);
    for (int turns = 0; turns < kTurnsBeforeSleep && unclaimed_ == 0; ++turns) back_off(turns);
    unclaimed_.wait(0);
  }
}

}  // namespace stylenet::kernels::cpu
