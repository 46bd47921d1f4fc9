#include "kernels/cuda/scan.h"

namespace stylenet::kernels::cuda {

size_t state_size(const LstmShape& shape) {
  return static_cast<size_t>(shape.directions) * shape.batch * shape.hidden;
}

CarriedState::CarriedState(BufferLayout& scratch, const LstmShape& shape)
    : hidden_(scratch.add(state_size(shape) * sizeof(float))),
      cell_(scratch.add(state_size(shape) * sizeof(float))) {}

LstmState<float> CarriedState::in(std::byte* scratch) const {
  return {at_offset<float>(scratch, hidden_), at_offset<float>(scratch, cell_)};
}

}  // namespace stylenet::kernels::cuda
