#include "tools/parallel/crew.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/cpu/cores.h"

namespace stylenet::tools {
namespace {

// More would wait for the one thread that writes, and could run out of open files.
constexpr int kMaxWorkers = 64;

int cores_for(int threads) {
  const int cores = kernels::cpu::available_cores();
  return threads > 0 ? std::min(threads, cores) : cores;
}

}  // namespace

int workers_for(size_t jobs, int threads) {
  return static_cast<int>(std::clamp<size_t>(jobs, 1, std::min(cores_for(threads), kMaxWorkers)));
}

Crew::Crew(kernels::Device& device, size_t jobs, int threads) {
  const int workers = device.kind() == kernels::DeviceKind::kCpu ? workers_for(jobs, threads) : 1;
  if (workers == 1) {
    devices_.push_back(&device);
    return;
  }
  const kernels::DeviceOptions share{.threads = cores_for(threads) / workers};
  for (int worker = 0; worker < workers; ++worker) {
    devices_.push_back(shares_.emplace_back(kernels::open_device("cpu", share).device).get());
  }
}

std::string Crew::description() const {
  const std::string each = devices_.front()->description();
  return size() == 1 ? each : fmt::format("{}, {} files at a time", each, size());
}

}  // namespace stylenet::tools
