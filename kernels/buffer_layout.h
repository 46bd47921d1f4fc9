// Lays arrays out one after another in a buffer, each on a multiple of kAlignment from its start.
#pragma once

#include <cstddef>
#include <utility>

#include "kernels/device.h"
#include "kernels/rounding.h"

namespace stylenet::kernels {

template <class T>
T* at_offset(std::byte* buffer, size_t offset) {
  return reinterpret_cast<T*>(buffer + offset);
}

class BufferLayout {
 public:
  // Without a buffer, it only measures.
  explicit BufferLayout(std::byte* buffer = nullptr) : buffer_(buffer) {}

  // Returns the array's offset in bytes.
  size_t add(size_t bytes) { return std::exchange(bytes_, bytes_ + round_up(bytes, kAlignment)); }

  // Returns the array itself, or null if there is no buffer.
  template <class T>
  T* place(size_t count) {
    const size_t offset = add(count * sizeof(T));
    return buffer_ != nullptr ? at_offset<T>(buffer_, offset) : nullptr;
  }

  size_t bytes() const { return bytes_; }

 private:
  std::byte* buffer_;
  size_t bytes_ = 0;
};

}  // namespace stylenet::kernels
