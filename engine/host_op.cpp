#include "engine/host_op.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace stylenet::engine {
namespace {

// The host's side of one op. The backward pass finds the inputs where the forward pass left them.
struct Copies {
  std::vector<HostArray> x;
  std::vector<HostArray> dx;
  HostArray y;  // and later its gradient
};

void download(HostArray& to, Tensor from) {
  to.resize(from.size());
  from.tape().device().download(std::as_writable_bytes(std::span(to)), from.data());
}

void upload(Tensor to, const HostArray& from) {
  if (from.size() != to.size()) {
    throw std::invalid_argument(fmt::format("on_host: the op gave {} values for the shape {}",
                                            from.size(), to_string(to.shape())));
  }
  to.tape().device().upload(to.data(), std::as_bytes(std::span(from)));
}

void record_backward(const std::vector<Tensor>& inputs, Tensor dy, const HostOp& op,
                     const std::shared_ptr<Copies>& copies) {
  std::vector<Tensor> dx;
  dx.reserve(inputs.size());
  for (const Tensor input : inputs) dx.push_back(dy.tape().gradient_for(input));
  std::vector<Tensor> touched = dx;
  touched.push_back(dy);
  copies->dx.resize(inputs.size());
  dy.tape().record_on_host(touched, [=] {
    download(copies->y, dy);
    for (size_t i = 0; i < dx.size(); ++i) copies->dx[i].assign(inputs[i].size(), 0);
    op.backward(copies->x, copies->y, copies->dx);
    for (size_t i = 0; i < dx.size(); ++i) {
      if (dx[i]) upload(dx[i], copies->dx.at(i));
    }
  });
}

}  // namespace

Tensor on_host(const std::vector<Tensor>& inputs, const HostOp& op) {
  if (inputs.empty() || std::ranges::any_of(inputs, [](Tensor input) { return !input; })) {
    throw std::invalid_argument("on_host: an op needs at least one input, and each is a tensor");
  }
  Tape& tape = inputs.front().tape();
  const Tensor y = tape.temporary(op.shape);
  const auto copies = std::make_shared<Copies>();
  copies->x.resize(inputs.size());
  std::vector<Tensor> touched = inputs;
  touched.push_back(y);
  tape.record_on_host(touched, [=] {
    for (size_t i = 0; i < inputs.size(); ++i) download(copies->x[i], inputs[i]);
    copies->y.assign(y.size(), 0);
    op.forward(copies->x, copies->y);
    upload(y, copies->y);
  });
  if (op.backward) {
    tape.differentiate(y, inputs, [=](Tensor dy) { record_backward(inputs, dy, op, copies); });
  }
  return y;
}

}  // namespace stylenet::engine
