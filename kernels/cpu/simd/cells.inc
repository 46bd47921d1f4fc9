// The LSTM cell over one time step. The four gates of a vector of units lie side by side.

#include "kernels/lstm_cell.inc"

HWY_INLINE Gates<Vector> load_gates(const float* from) {
  return {load(from), load(from + kLanes), load(from + 2 * kLanes), load(from + 3 * kLanes)};
}

HWY_INLINE void store_gates(const Gates<Vector>& gates, float* to) {
  store(gates.input, to);
  store(gates.forget, to + kLanes);
  store(gates.candidate, to + 2 * kLanes);
  store(gates.output, to + 3 * kLanes);
}

void cells_forward(const Cells& cells, Rows<float> hidden_rows, Rows<float> y_rows) {
  const int units = cells.units;
  for (int sequence = 0; sequence < cells.sequences; ++sequence) {
    float* gates = cells.gates[sequence];
    const float* previous_cell = cells.previous_cell[sequence];
    float* cell = cells.cell[sequence];
    float* hidden = hidden_rows[sequence];
    float* y = y_rows[sequence];
    // In one loop, the second tanh would wait for the first, and few units would be in flight.
    for (int unit = 0; unit < units; unit += kLanes) {
      store_gates(activate(load_gates(gates + kGates * unit)), gates + kGates * unit);
    }
    for (int unit = 0; unit < units; unit += kLanes) {
      const auto step = cell_forward(load_gates(gates + kGates * unit), load(previous_cell + unit));
      store(step.cell, cell + unit);
      store(step.hidden, hidden + unit);
      store(step.hidden, y + unit, units - unit);
    }
  }
}

void cells_backward(const Cells& cells, Rows<const float> dy_rows, Rows<const float> d_hidden_rows,
                    Rows<float> d_cell_rows) {
  const int units = cells.units;
  for (int sequence = 0; sequence < cells.sequences; ++sequence) {
    float* gates = cells.gates[sequence];
    const float* previous_cell = cells.previous_cell[sequence];
    const float* cell = cells.cell[sequence];
    const float* dy = dy_rows[sequence];
    const float* d_hidden = d_hidden_rows[sequence];
    float* d_cell = d_cell_rows[sequence];
    for (int unit = 0; unit < units; unit += kLanes) {
      const Vector d_output = load(dy + unit, units - unit) + load(d_hidden + unit);
      const auto step = cell_backward(load_gates(gates + kGates * unit), load(previous_cell + unit),
                                      load(cell + unit), d_output, load(d_cell + unit));
      store_gates(step.d_sums, gates + kGates * unit);
      store(step.d_previous_cell, d_cell + unit);
    }
  }
}
