// The tape's gradients against finite differences, on models that are not StyleNet.
#include <cmath>
#include <numeric>

#include "engine/adam.h"
#include "engine/host_op.h"
#include "engine/layers.h"
#include "kernels/reference/comparison.h"
#include "test/catch.h"
#include "test/engine/random_floats.h"
#include "test/kernels/devices.h"

using namespace stylenet;
using namespace stylenet::engine;
using kernels::reference::Values;

namespace {

constexpr int kSteps = 4;
constexpr int kBatch = 3;
constexpr int kWidth = 4;
constexpr int kValues = kSteps * kBatch * kWidth;

// Parts that all map [steps, batch, width] to the same, so that they can be wired in any way.
struct Parts {
  explicit Parts(kernels::Device& on) : device(on) {
    group.initialise(1);
    // A gradient that the tape fails to overwrite shows as NaN.
    group.gradients().upload(std::vector(group.size(), NAN));
  }

  Tensor input(Tape& tape, const Buffer<float>& buffer) const {
    return tape.input(buffer, {kSteps, kBatch, kWidth});
  }
  Tensor loss(Tensor y) const {
    return masked_mse(y, input(y.tape(), target), input(y.tape(), mask)).loss;
  }

  kernels::Device& device;
  ParameterGroup group{device, "toy"};
  LinearLayer dense{group, "dense.", kWidth, kWidth};
  LstmLayer forward{group, "forward.", {.inputs = kWidth, .hidden = kWidth}};
  LstmLayer both{group, "both.", {.inputs = kWidth, .hidden = kWidth / 2, .directions = 2}};
  Parameter field = group.add("field", {kSteps, kBatch, kWidth}, {.bound = 1});

  std::mt19937 random{2};
  Buffer<float> x{device, random_floats(random, kValues)};
  Buffer<float> target{device, random_floats(random, kValues)};
  Buffer<float> mask{device, random_mask(random, kValues)};
  Buffer<int32_t> lengths{device, std::vector{kSteps, 1, 3}};
  Buffer<uint32_t> draw{device, std::vector{5U}};
  Dropout dropout{0.25F, 3, draw};
  Arena arena{device};
};

using Model = std::function<Tensor(Parts&, Tensor x)>;

void check_gradients(const Model& model) {
  for_each_device([&](kernels::Device& device) {
    Parts parts(device);
    Tape tape(parts.arena, {.mode = kernels::Mode::kTraining});
    const Tensor loss = model(parts, parts.input(tape, parts.x));
    tape.keep(loss);
    tape.backward(loss);
    tape.replay();
    tape.replay();
    const std::vector<float> gradients = parts.group.gradients().download();

    const std::vector<float> values = parts.group.values().download();
    const auto loss_with = [&](size_t i, float value) {
      parts.group.values().upload({&value, 1}, i);
      tape.replay();
      parts.group.values().upload({&values[i], 1}, i);
      return static_cast<double>(loss.item());
    };
    // In float32, a smaller step drowns in rounding and a larger one in curvature.
    constexpr float kStep = 1.0F / 64;
    Values slopes(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      slopes[i] = (loss_with(i, values[i] + kStep) - loss_with(i, values[i] - kStep)) / (2 * kStep);
    }
    CHECK(std::ranges::max(slopes) > 0.01);
    CHECK(kernels::reference::relative_error({gradients.begin(), gradients.end()}, slopes) < 1e-3);
  });
}

// a * tanh(b). It adds to its outputs, so it is right only if they start as zeros on every run.
Tensor gate(Tensor a, Tensor b) {
  HostOp op{.shape = a.shape()};
  op.forward = [](const auto& x, HostArray& y) {
    for (size_t i = 0; i < y.size(); ++i) y[i] += x[0][i] * std::tanh(x[1][i]);
  };
  op.backward = [](const auto& x, const HostArray& dy, auto& dx) {
    for (size_t i = 0; i < dy.size(); ++i) {
      const float squashed = std::tanh(x[1][i]);
      dx[0][i] += dy[i] * squashed;
      dx[1][i] += dy[i] * x[0][i] * (1 - squashed * squashed);
    }
  };
  return on_host({a, b}, op);
}

}  // namespace

TEST_CASE("gradients: a chain of every op") {
  check_gradients([](Parts& p, Tensor x) {
    return p.loss(p.dense(p.dropout(p.both(p.forward(x, p.lengths), p.lengths))));
  });
}

TEST_CASE("gradients: an activation that fans out") {
  check_gradients([](Parts& p, Tensor x) {
    const Tensor h = p.dense(x);
    const Tensor branches = add(p.forward(h, p.lengths), p.both(p.dropout(h), p.lengths));
    return p.loss(add(add(h, h), branches));
  });
}

TEST_CASE("gradients: one that is passed to two tensors survives a sum into either") {
  check_gradients([](Parts& p, Tensor x) {
    const Tensor a = p.dense(x);
    const Tensor b = p.forward(x, p.lengths);
    const Tensor c = p.both(b, p.lengths);
    return p.loss(add(add(a, b), c));
  });
}

TEST_CASE("gradients: layers that are applied several times") {
  check_gradients([](Parts& p, Tensor x) {
    for (int i = 0; i < 3; ++i) x = add(x, p.both(p.dense(x), p.lengths));
    return p.loss(x);
  });
}

TEST_CASE("gradients: a parameter that is used as an activation") {
  check_gradients([](Parts& p, Tensor x) {
    const Tensor field = x.tape().parameter(p.field);
    return p.loss(add(p.forward(field, p.lengths), add(field, field)));
  });
}

TEST_CASE("gradients: weights that are not parameters") {
  check_gradients([](Parts& p, Tensor x) {
    const Tensor weight = x.tape().input(p.target, {kWidth, kWidth});
    const Tensor bias = x.tape().input(p.x, {kWidth});
    return p.loss(linear(linear(p.dense(x), weight, bias), p.dense(weight), bias));
  });
}

TEST_CASE("gradients: two losses, and a branch that reaches neither") {
  check_gradients([](Parts& p, Tensor x) {
    const Tensor h = p.dense(x);
    p.both(h, p.lengths);
    return add(p.loss(h), p.loss(p.forward(h, p.lengths)));
  });
}

TEST_CASE("gradients: a user's op, between the engine's own") {
  check_gradients([](Parts& p, Tensor x) {
    const Tensor h = p.dense(x);
    return p.loss(p.both(gate(h, p.forward(gate(x, h), p.lengths)), p.lengths));
  });
}

TEST_CASE("gradients: a user's op that takes one tensor twice") {
  check_gradients([](Parts& p, Tensor x) {
    const Tensor field = x.tape().parameter(p.field);
    const Tensor h = gate(field, field);
    return p.loss(add(gate(h, h), field));
  });
}

TEST_CASE("a user's op gives the CPU's gradients on any device", "[any device]") {
  const auto gradients_on = [](kernels::Device& device) {
    Parts p(device);
    Tape tape(p.arena, {.mode = kernels::Mode::kTraining});
    const Tensor h = p.dense(p.input(tape, p.x));
    tape.backward(p.loss(p.both(gate(h, p.forward(h, p.lengths)), p.lengths)));
    tape.replay();
    const std::vector<float> gradients = p.group.gradients().download();
    return Values(gradients.begin(), gradients.end());
  };
  const Values expected = gradients_on(*kernels::open_device("cpu").device);
  for_each_device([&](kernels::Device& device) {
    CHECK(kernels::reference::relative_error(gradients_on(device), expected) < 1e-4);
  });
}

TEST_CASE("a user's op with no gradient is a constant, and may not resize its output") {
  const auto device = kernels::open_device("cpu").device;
  Parts p(*device);
  Tape tape(p.arena, {.mode = kernels::Mode::kTraining});
  const HostOp shrink{.shape = {1}, .forward = [](const auto&, HostArray& y) { y.clear(); }};
  CHECK_THROWS_AS(on_host({}, shrink), std::invalid_argument);
  CHECK_THROWS_AS(tape.backward(on_host({tape.parameter(p.field)}, shrink)), std::invalid_argument);
  CHECK_THROWS_WITH(tape.run(), mentions("0 values for the shape [1]"));
}

TEST_CASE("Adam teaches a small LSTM to repeat its input a step later") {
  for_each_device([](kernels::Device& device) {
    Parts parts(device);
    parts.lengths.upload(std::vector(kBatch, kSteps));
    ParameterGroup echo(device, "echo");
    const LstmLayer memory(echo, "memory.", {.inputs = kWidth, .hidden = 16});
    const LinearLayer head(echo, "head.", 16, kWidth);
    echo.initialise(1);

    Tape tape(parts.arena, {.mode = kernels::Mode::kTraining});
    const Tensor loss = parts.loss(head(memory(parts.input(tape, parts.x), parts.lengths)));
    tape.keep(loss);
    tape.backward(loss);
    Adam adam(device, {&echo}, {.learning_rate = 0});
    adam.step(tape);
    adam.set_learning_rate(0.03F);

    // Each batch is new, so the loss cannot fall by learning one by heart.
    std::vector<float> losses;
    for (int step = 0; step < 400; ++step) {
      const std::vector<float> x = random_floats(parts.random, kValues);
      parts.x.upload(x);
      parts.target.zero();
      parts.target.upload(std::span(x).first(kValues - kBatch * kWidth), kBatch * kWidth);
      tape.replay();
      losses.push_back(loss.item());
    }
    CHECK(std::reduce(losses.end() - 10, losses.end()) <
          std::reduce(losses.begin(), losses.begin() + 10) / 10);
  });
}
