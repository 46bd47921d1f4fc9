#include "kernels/cpu/cores.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

namespace stylenet::kernels::cpu {

int available_cores(const std::filesystem::path& quota_file) {
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : std::thread::hardware_concurrency();
  // "200000 100000" is two cores, and "max 100000" is no quota.
  double quota = 0;
  double period = 0;
  if (std::ifstream(quota_file) >> quota >> period) cores = std::min(cores, quota / period);
  return std::max(1, static_cast<int>(std::lround(cores)));
}

int cores_to_use(int threads) {
  const int cores = available_cores();
  return threads > 0 ? std::min(threads, cores) : cores;
}

}  // namespace stylenet::kernels::cpu
