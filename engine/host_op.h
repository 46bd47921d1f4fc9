// An op of your own, written as plain loops with its gradient, that runs on any device.
//
// Its values are copied to the host and back. On a GPU that waits for the device, and the tape is
// no longer replayed as one graph. An op that must be fast there is a kernel: see engine/ops.cpp.
#pragma once

#include <functional>
#include <vector>

#include "engine/tape.h"

namespace stylenet::engine {

// A tensor's values, row-major. Those that an op is to write start as zeros, and keep their size.
using HostArray = std::vector<float>;

struct HostOp {
  Shape shape;  // of the output, `y`
  // `x` has an array for each input.
  std::function<void(const std::vector<HostArray>& x, HostArray& y)> forward;
  // Gives `dx`, the gradient of each input, from `dy`, the output's. Without it, the output counts
  // as a constant.
  std::function<void(const std::vector<HostArray>& x, const HostArray& dy,
                     std::vector<HostArray>& dx)>
      backward;
};

// Records the op on the tape of its inputs, of which there is at least one.
Tensor on_host(const std::vector<Tensor>& inputs, const HostOp& op);

}  // namespace stylenet::engine
