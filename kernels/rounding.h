// Counting in whole blocks.
#pragma once

#include <type_traits>

namespace stylenet::kernels {

template <class Int>
constexpr Int divide_up(Int value, std::type_identity_t<Int> divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Int>
constexpr Int round_up(Int value, std::type_identity_t<Int> multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace stylenet::kernels
