// The LSTM cell and its derivative, over a value type V: `float` on a GPU, a SIMD vector on a CPU.
//
// A back end includes this file inside its own namespace, where it has defined STYLENET_INLINE,
// `sigmoid(V)` and `hyperbolic_tangent(V)`. It has no include guard, because the CPU compiles it
// once for each instruction set.

template <class V>
struct Gates {
  V input;
  V forget;
  V candidate;
  V output;
};

// `sums` are W_ih x + b_ih + W_hh h + b_hh.
template <class V>
STYLENET_INLINE Gates<V> activate(const Gates<V>& sums) {
  return {sigmoid(sums.input), sigmoid(sums.forget), hyperbolic_tangent(sums.candidate),
          sigmoid(sums.output)};
}

template <class V>
struct CellStep {
  V cell;
  V hidden;
};

template <class V>
STYLENET_INLINE CellStep<V> cell_forward(const Gates<V>& gates, V previous_cell) {
  const V cell = gates.forget * previous_cell + gates.input * gates.candidate;
  return {cell, gates.output * hyperbolic_tangent(cell)};
}

template <class V>
struct CellGradients {
  Gates<V> d_sums;
  V d_previous_cell;
};

// `d_hidden` is the whole gradient of this step's output, from the layer above and from the next
// step. `d_next` is the next step's `d_previous_cell`.
template <class V>
STYLENET_INLINE CellGradients<V> cell_backward(const Gates<V>& gates, V previous_cell, V cell,
                                               V d_hidden, V d_next) {
  const auto& [input, forget, candidate, output] = gates;
  const V squashed = hyperbolic_tangent(cell);
  const V d_squashed = d_hidden * output;
  const V d_cell = d_next + (d_squashed - d_squashed * squashed * squashed);
  const V d_candidate = d_cell * input;
  return {{d_cell * candidate * (input - input * input),
           d_cell * previous_cell * (forget - forget * forget),
           d_candidate - d_candidate * candidate * candidate,
           d_hidden * squashed * (output - output * output)},
          d_cell * forget};
}
