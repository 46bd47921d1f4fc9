#include "tools/parallel/crew.h"

#include <fmt/core.h>

#include "kernels/cpu/cores.h"
#include "tools/parallel/side_by_side.h"

namespace stylenet::tools {

Crew::Crew(kernels::Device& device, size_t jobs, int threads) {
  const int workers = device.kind() == kernels::DeviceKind::kCpu ? workers_for(jobs, threads) : 1;
  if (workers == 1) {
    devices_.push_back(&device);
    return;
  }
  const kernels::DeviceOptions share{.threads = kernels::cpu::cores_to_use(threads) / workers};
  for (int worker = 0; worker < workers; ++worker) {
    devices_.push_back(shares_.emplace_back(kernels::open_device("cpu", share).device).get());
  }
}

std::string Crew::description() const {
  const std::string each = devices_.front()->description();
  return size() == 1 ? each : fmt::format("{}, {} files at a time", each, size());
}

}  // namespace stylenet::tools
