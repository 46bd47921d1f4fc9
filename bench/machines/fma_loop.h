// The loop whose speed stands for a core's peak.
#pragma once

namespace stylenet::bench {

// Runs nothing but independent multiply-adds on the widest vectors that this processor has, for
// some milliseconds. Returns the number of floating-point operations.
double run_fma_loop();

}  // namespace stylenet::bench
