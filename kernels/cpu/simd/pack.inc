// Passes over a whole matrix: copying it into panels, and summing its columns.

template <class Operand>
void pack(Rows<const float> from, int depth, int columns, Panels to) {
  // Several rows at a time, so that each visit to a panel writes whole cache lines.
  constexpr int kRun = 8;
  const int words = count_words(depth, Operand::kPrecision);
  for (int first = 0; first < words; first += kRun) {
    const int count = std::min(kRun, words - first);
    const int paired = Operand::kPrecision == Precision::kFp32 ? 0 : depth - words - first;
    const float* rows[kRun];
    const float* partners[kRun];
    for (int k = 0; k < count; ++k) {
      rows[k] = from[first + k];
      partners[k] = k < paired ? from[words + first + k] : nullptr;
    }
    float* panel = to.base + first * kLanes;
    for (int column = 0; column < columns; column += kLanes, panel += to.stride) {
      const int left = columns - column;
      for (int k = 0; k < count; ++k) {
        const Vector partner = k < paired ? load(partners[k] + column, left) : splat(0);
        store(Operand::words(load(rows[k] + column, left), partner), panel + k * kLanes);
      }
    }
  }
}

// Unzipping even from odd lanes, once for each bit of a lane's number, transposes a square.
HWY_INLINE void transpose([[maybe_unused]] Vector (&square)[kLanes]) {
#if HWY_TARGET != HWY_SCALAR
  HWY_UNROLL(4)
  for (int bit = 1; bit < kLanes; bit *= 2) {
    Vector unzipped[kLanes];
    HWY_UNROLL(8)
    for (int i = 0; i < kLanes / 2; ++i) {
      unzipped[i] = hn::ConcatEven(Floats(), square[2 * i + 1], square[2 * i]);
      unzipped[i + kLanes / 2] = hn::ConcatOdd(Floats(), square[2 * i + 1], square[2 * i]);
    }
    HWY_UNROLL(16)
    for (int i = 0; i < kLanes; ++i) square[i] = unzipped[i];
  }
#endif
}

template <class Operand>
void pack_transposed(Rows<const float> from, int depth, int columns, Panels to) {
  const int words = count_words(depth, Operand::kPrecision);
  float* panel = to.base;
  for (int column = 0; column < columns; column += kLanes, panel += to.stride) {
    // Lanes past the last column repeat it. Their products are never written.
    const float* rows[kLanes];
    for (int lane = 0; lane < kLanes; ++lane)
      rows[lane] = from[std::min(column + lane, columns - 1)];
    for (int next = 0; next < words; next += kLanes) {
      // The last square overlaps the one before, which is quicker than loading parts of vectors.
      const int k = std::max(0, std::min(next, words - kLanes));
      Vector square[kLanes];
      HWY_UNROLL(16)
      for (int i = 0; i < kLanes; ++i) square[i] = words_of_row<Operand>(rows[i], depth, k);
      transpose(square);
      HWY_UNROLL(16)
      for (int i = 0; i < kLanes; ++i) {
        if (i < words) store(square[i], panel + (k + i) * kLanes);
      }
    }
  }
}

void column_sums(Rows<const float> from, int rows, int columns, float* sums) {
  std::fill_n(sums, columns, 0.0F);
  for (int i = 0; i < rows; ++i) {
    const float* row = from[i];
    for (int j = 0; j < columns; j += kLanes) {
      const int left = columns - j;
      store(load(sums + j, left) + load(row + j, left), sums + j, left);
    }
  }
}
