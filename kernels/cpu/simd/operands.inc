// The two precisions of a product's operands. Both work on 32-bit words, carried in floats, so the
// packing and the tiles are the same for both. Sums are fp32 in either.

struct Fp32 {
  static constexpr Precision kPrecision = Precision::kFp32;

  static HWY_INLINE Vector words(Vector first, Vector /*second*/) { return first; }
  static HWY_INLINE Vector multiply_add(Vector a, Vector b, Vector sum) {
    return hn::MulAdd(a, b, sum);
  }
};

// A word holds a value from the first half of the depth, and its partner from the second half.
// Any pairing gives the same products, and this one needs no shuffle.
struct Bf16 {
  static constexpr Precision kPrecision = Precision::kBf16;

  static HWY_INLINE Vector words(Vector first, Vector second) {
    return floats(hn::ShiftRight<16>(rounded(first)) | high_half(rounded(second)));
  }

  static HWY_INLINE Vector multiply_add(Vector a, Vector b, Vector sum) {
#if HWY_TARGET == HWY_AVX3
    // Highway has this instruction only from 1.2 on, and the intrinsic needs a target of its own.
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
#else
    // The same arithmetic, and slower than fp32. It lets any x86 machine test this precision.
    sum = hn::MulAdd(floats(high_half(bits(a))), floats(high_half(bits(b))), sum);
    return hn::MulAdd(floats(hn::ShiftLeft<16>(bits(a))), floats(hn::ShiftLeft<16>(bits(b))), sum);
#endif
  }

 private:
  using Unsigned = hn::RebindToUnsigned<Floats>;
  using Bits = hn::Vec<Unsigned>;

  static HWY_INLINE Bits bits(Vector x) { return hn::BitCast(Unsigned(), x); }
  static HWY_INLINE Vector floats(Bits x) { return hn::BitCast(Floats(), x); }
  static HWY_INLINE Bits high_half(Bits x) { return x & hn::Set(Unsigned(), 0xFFFF0000); }

  // To the nearest, ties to even, in the high half. A NaN's own bits could carry it into a number.
  static HWY_INLINE Bits rounded(Vector x) {
    const Bits safe = bits(hn::IfThenElse(hn::IsNaN(x), splat(NAN), x));
    return safe + hn::Set(Unsigned(), 0x7FFF) + (hn::ShiftRight<16>(safe) & hn::Set(Unsigned(), 1));
  }
};

// A vector of the words of a row of `depth` values, from word `k` on. Past its end they are zeros.
template <class Operand>
HWY_INLINE Vector words_of_row(const float* row, int depth, int k) {
  const int words = count_words(depth, Operand::kPrecision);
  const Vector first = load(row + k, words - k);
  if (Operand::kPrecision == Precision::kFp32) return first;
  return Operand::words(first, load(row + words + k, depth - words - k));
}
