// The one matrix product of the CPU back end: the scan's steps and the large GEMMs both run on it.
//
// A tile of `c` stays in registers while the sum runs. Each element of `a` is broadcast from where
// it lies, and `b` streams from its panels. Few rows leave room for a wide tile, which gives even
// a batch of one enough independent sums to hide the latency of a multiply-add.

constexpr int kMaxHeight = 6;
constexpr int kMaxWidth = 8;
// The rows of `a` that stay in L2 while all the panels pass by.
constexpr int kRowBlock = 16 * kMaxHeight;

// The sums, one row of `b` and one element of `a` must fit in the registers.
template <class Operand>
constexpr int widest_tile(int height) {
  // One row takes a cache line of `b` for each multiply-add, and four streams come from L2 faster
  // than eight. The bf16 product has a longer latency, and needs the eight.
  if (height == 1 && kLanes == 16 && Operand::kPrecision == Precision::kFp32) return 4;
  return std::min(kMaxWidth, (kRegisters - 1) / (height + 1));
}

struct TileRow {
  const float* a;
  const float* addend;  // or null
  float* c;
};

// What the tiles that stand above one another share.
struct TileColumn {
  int words;
  ptrdiff_t a_step;
  Panels b;
  int first;  // the column of `c` and `addend` where the tiles start
};

// A tall tile has loads to spare, and asks for the panel that lies `ahead` of its first.
template <class Operand, int kHeight, int kWidth>
void tile(const TileRow* rows, const TileColumn& column, ptrdiff_t ahead) {
  const ptrdiff_t first = column.first;
  const float* a[kHeight];
  Vector sums[kHeight][kWidth];
  HWY_UNROLL(8)
  for (int i = 0; i < kHeight; ++i) {
    a[i] = rows[i].a;
    HWY_UNROLL(8)
    for (int j = 0; j < kWidth; ++j) {
      sums[i][j] = splat(0);
      if (j * kLanes % 16 == 0) __builtin_prefetch(rows[i].c + first + j * kLanes);
    }
  }

  const float* b = column.b.base;
  const ptrdiff_t stride = column.b.stride;
  const ptrdiff_t step = column.a_step;
  const float* const end = b + column.words * kLanes;
  for (ptrdiff_t k = 0; b != end; k += step, b += kLanes) {
    if (kHeight >= kMaxHeight - 1) __builtin_prefetch(b + ahead, 0, 2);
    Vector b_row[kWidth];
    HWY_UNROLL(8)
    for (int j = 0; j < kWidth; ++j) b_row[j] = load(b + j * stride);
    HWY_UNROLL(8)
    for (int i = 0; i < kHeight; ++i) {
      const Vector element = splat(a[i][k]);
      HWY_UNROLL(8)
      for (int j = 0; j < kWidth; ++j) {
        sums[i][j] = Operand::multiply_add(element, b_row[j], sums[i][j]);
      }
    }
  }

  HWY_UNROLL(8)
  for (int i = 0; i < kHeight; ++i) {
    const TileRow row = rows[i];
    HWY_UNROLL(8)
    for (int j = 0; j < kWidth; ++j) {
      const ptrdiff_t at = first + j * kLanes;
      store(row.addend != nullptr ? sums[i][j] + load(row.addend + at) : sums[i][j], row.c + at);
    }
  }
}

using Tile = void (*)(const TileRow*, const TileColumn&, ptrdiff_t);

template <class Operand, int... kIndex>
constexpr std::array<Tile, sizeof...(kIndex)> tile_table(std::integer_sequence<int, kIndex...>) {
  return {tile<Operand, kIndex / kMaxWidth + 1,
               std::min(kIndex % kMaxWidth + 1, widest_tile<Operand>(kIndex / kMaxWidth + 1))>...};
}

template <class Operand>
HWY_INLINE Tile tile_of(int height, int width) {
  static constexpr auto kTiles =
      tile_table<Operand>(std::make_integer_sequence<int, kMaxHeight * kMaxWidth>());
  return kTiles[(height - 1) * kMaxWidth + width - 1];
}

// The last `count` columns, which do not fill a vector, go by way of a buffer.
template <class Operand>
void narrow_tile(const TileRow* rows, int height, const TileColumn& column, int count) {
  float sums[kMaxHeight][kLanes];
  TileRow buffered[kMaxHeight];
  for (int i = 0; i < height; ++i) buffered[i] = {rows[i].a, nullptr, sums[i]};
  tile_of<Operand>(height, 1)(buffered, {column.words, column.a_step, column.b, 0}, 0);
  for (int i = 0; i < height; ++i) {
    for (int j = 0; j < count; ++j) {
      const int at = column.first + j;
      rows[i].c[at] = rows[i].addend != nullptr ? sums[i][j] + rows[i].addend[at] : sums[i][j];
    }
  }
}

// Covers some rows with tiles of nearly equal size: a small remainder would run at a crawl.
template <class Operand>
void multiply_block(const Product& product, const TileRow* rows, int count, Range words) {
  const int down = divide_up(count, kMaxHeight);
  const int height = count / down;
  const int taller = count % down;
  const auto for_each_tile = [&](const auto& run) {
    const TileRow* next = rows;
    for (int i = 0; i < down; ++i) {
      const int tile_height = i < taller ? height + 1 : height;
      run(next, tile_height, i);
      next += tile_height;
    }
  };
  const Panels b{product.b.base + words.begin * kLanes, product.b.stride};
  const auto column_at = [&](int panel) {
    return TileColumn{words.size(), product.a_packed ? kLanes : 1, b.from(panel), panel * kLanes};
  };

  const int whole = product.columns / kLanes;
  const int across = divide_up(whole, widest_tile<Operand>(taller > 0 ? height + 1 : height));
  const auto panels_at = [&](int j) {
    return even_piece(whole, across, product.descending ? across - 1 - j : j);
  };
  for (int j = 0; j < across; ++j) {
    const Range panels = panels_at(j);
    const TileColumn column = column_at(panels.begin);
    // The last tiles each fetch a panel of the next column, in case `b` is too large for L2.
    const Range next = j + 1 < across ? panels_at(j + 1) : Range{};
    for_each_tile([&](const TileRow* at, int tall, int i) {
      const int fetched = next.end - (down - i);
      const ptrdiff_t ahead = fetched >= next.begin ? (fetched - panels.begin) * b.stride : 0;
      tile_of<Operand>(tall, panels.size())(at, column, ahead);
    });
  }
  if (const int rest = product.columns % kLanes; rest > 0) {
    const TileColumn column = column_at(whole);
    for_each_tile([&](const TileRow* at, int tall, int /*i*/) {
      narrow_tile<Operand>(at, tall, column, rest);
    });
  }
}

template <class Operand>
void multiply(const Product& product) {
  constexpr bool kRounds = Operand::kPrecision != Precision::kFp32;
  // Where the rows of `a` are not yet words.
  HWY_ALIGN float rounded[kRounds ? kRowBlock * count_words(kDepthBlock, Operand::kPrecision) : 1];
  const int all_words = count_words(product.depth, Operand::kPrecision);
  const int depth_blocks = count_depth_blocks(product.depth);
  for (int first = 0; first < product.rows; first += kRowBlock) {
    const int end = std::min(first + kRowBlock, product.rows);
    for (int block = 0; block < depth_blocks; ++block) {
      const Range words = even_piece(all_words, depth_blocks, block);
      const Rows<const float> addend = block == 0 ? product.addend : product.c;
      TileRow rows[kRowBlock];
      int count = 0;
      float* unused = rounded;
      for (int i = first; i < end; ++i) {
        if (product.c[i] == nullptr) continue;
        const float* a = product.a[i] + words.begin * (product.a_packed ? kLanes : 1);
        if (kRounds && !product.a_packed) {
          a = unused;
          for (int k = words.begin; k < words.end; k += kLanes, unused += kLanes) {
            store(words_of_row<Operand>(product.a[i], product.depth, k), unused);
          }
        }
        rows[count++] = {a, addend.base != nullptr ? addend[i] : nullptr, product.c[i]};
      }
      if (count > 0) multiply_block<Operand>(product, rows, count, words);
    }
  }
}
