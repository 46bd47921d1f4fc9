// A language model on StyleNet's engine: an LSTM with a skip connection learns the next letter of a
// text. The engine has no cross-entropy, so this program brings its own, with its gradient.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <random>
#include <span>
#include <string_view>
#include <vector>

#include "engine/adam.h"
#include "engine/host_op.h"
#include "engine/layers.h"

using namespace stylenet;
using namespace stylenet::engine;

namespace {

constexpr std::string_view kText =
    "the quick brown fox jumps over the lazy dog. pack my box with five dozen liquor jugs. ";
constexpr int kLetters = 128;  // ASCII
constexpr int kHidden = 32;
constexpr int kSteps = 24;
constexpr int kBatch = 8;
constexpr int kRows = kSteps * kBatch;

float log_sum_exp(std::span<const float> row) {
  const float most = std::ranges::max(row);
  float sum = 0;
  for (const float value : row) sum += std::exp(value - most);
  return most + std::log(sum);
}

// The mean over rows of -log softmax(logits)[letter]. `letters` is one-hot.
Tensor cross_entropy(Tensor logits, Tensor letters) {
  const auto forward = [](const std::vector<HostArray>& x, HostArray& y) {
    for (int row = 0; row < kRows * kLetters; row += kLetters) {
      const float total = log_sum_exp({&x[0][row], kLetters});
      for (int i = row; i < row + kLetters; ++i) y[0] += x[1][i] * (total - x[0][i]) / kRows;
    }
  };
  const auto backward = [](const std::vector<HostArray>& x, const HostArray& dy,
                           std::vector<HostArray>& dx) {
    for (int row = 0; row < kRows * kLetters; row += kLetters) {
      const float total = log_sum_exp({&x[0][row], kLetters});
      for (int i = row; i < row + kLetters; ++i) {
        dx[0][i] = dy[0] * (std::exp(x[0][i] - total) - x[1][i]) / kRows;
      }
    }
  };
  return on_host({logits, letters}, {.shape = {}, .forward = forward, .backward = backward});
}

// [steps, batch, letters]: each sequence reads the text from its own start, plus `ahead`.
std::vector<float> one_hot(const std::vector<size_t>& starts, int ahead) {
  std::vector<float> rows(kRows * kLetters);
  for (int row = 0; row < kRows; ++row) {
    const char letter = kText[(starts[row % kBatch] + row / kBatch + ahead) % kText.size()];
    rows[row * kLetters + letter] = 1;
  }
  return rows;
}

void train(kernels::Device& device) {
  ParameterGroup weights(device, "next_letter");
  const LinearLayer embed(weights, "embed.", kLetters, kHidden);
  const LstmLayer memory(weights, "memory.", {.inputs = kHidden, .hidden = kHidden});
  const LinearLayer guess(weights, "guess.", kHidden, kLetters);
  weights.initialise(1);
  Adam adam(device, {&weights}, {.learning_rate = 0.02F, .clip_norm = 1});

  Buffer<float> seen(device, kRows * kLetters);
  Buffer<float> next(device, kRows * kLetters);
  const Buffer<int32_t> lengths(device, std::vector(kBatch, kSteps));

  // A step is recorded once. Nothing is computed yet.
  Arena arena(device);
  Tape tape(arena, {.mode = kernels::Mode::kTraining});
  const Tensor x = embed(tape.input(seen, {kSteps, kBatch, kLetters}));
  const Tensor logits = guess(add(x, memory(x, lengths)));
  const Tensor loss = cross_entropy(logits, tape.input(next, logits.shape()));
  tape.keep(loss);
  tape.backward(loss);
  adam.step(tape);

  std::mt19937 random(1);
  std::vector<size_t> starts(kBatch);
  for (int step = 0; step <= 200; ++step) {
    for (size_t& start : starts) start = random();
    seen.upload(one_hot(starts, 0));
    next.upload(one_hot(starts, 1));
    tape.replay();
    if (step % 50 == 0) std::printf("step %3d  loss %.3f\n", step, loss.item());
  }
}

}  // namespace

int main() {
  try {
    const kernels::OpenedDevice opened = kernels::open_device("auto");
    std::printf("on %s\n", opened.device->description().c_str());
    train(*opened.device);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
