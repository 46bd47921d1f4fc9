// How many cores a process can keep busy.
#pragma once

#include <filesystem>

namespace stylenet::kernels::cpu {

// Those of its affinity mask, held to the quota of its container. Threads past a quota would spend
// it on waiting for each other.
int available_cores(const std::filesystem::path& quota_file = "/sys/fs/cgroup/cpu.max");

// For a user's `threads`, which is a limit, or 0 for none. Threads beyond the cores could only take
// turns, on smaller and less efficient shares.
int cores_to_use(int threads);

}  // namespace stylenet::kernels::cpu
