// The reference's arrays, in float64.
#pragma once

#include <vector>

namespace stylenet::kernels::reference {

// A dense row-major array on the host, laid out like the device buffer of the same name.
using Values = std::vector<double>;

}  // namespace stylenet::kernels::reference
