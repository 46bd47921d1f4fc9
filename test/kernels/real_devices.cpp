// This machine's devices: the CPU on each of its instruction sets and at several thread counts,
// whatever its cores, and the GPU if it opens. With STYLENET_TEST_DEVICE set, only that device is
// tested, and the tests fail if it does not open.
#include <cstdlib>
#include <string>

#include "kernels/cpu/cpu_device.h"
#include "test/catch.h"
#include "test/kernels/devices.h"

using namespace stylenet::kernels;

namespace {

// Empty if the GPU opens.
const std::string& why_no_gpu() {
  static const std::string reason = []() -> std::string {
    try {
      open_device("cuda");
      return {};
    } catch (const DeviceUnavailable& error) {
      return error.what();
    }
  }();
  return reason;
}

}  // namespace

void for_each_device(const std::function<void(Device&)>& test, Precision precision) {
  const auto test_on = [&](const std::unique_ptr<Device>& device) {
    INFO("on " << device->description());
    test(*device);
  };
  if (const char* only = std::getenv("STYLENET_TEST_DEVICE")) {
    test_on(open_device(only, {.precision = precision}).device);
    return;
  }
  for (const cpu::Simd* simd : cpu::supported_simd(precision)) {
    test_on(std::make_unique<cpu::CpuDevice>(*simd, 2));
  }
  for (const int threads : {1, 5}) {
    test_on(std::make_unique<cpu::CpuDevice>(cpu::choose_simd(precision), threads));
  }
  if (why_no_gpu().empty()) test_on(open_device("cuda", {.precision = precision}).device);
}

TEST_CASE("auto is the GPU where one opens, and otherwise the CPU", "[device]") {
  const bool has_gpu = why_no_gpu().empty();
  if (!has_gpu) WARN("The tests on a real GPU are skipped: " << why_no_gpu());
  CHECK(open_device("auto").device->kind() == (has_gpu ? DeviceKind::kCuda : DeviceKind::kCpu));
}
