// Stopping a Session: by a cancel, or at its memory limit.
#include <doctest/doctest.h>

#include <thread>

#include "ops/control.h"
#include "ops/conv.h"
#include "ops/pool.h"
#include "support/runner.h"

namespace thimble::test {
namespace {

constexpr uint64_t kLimit = 1 << 20;

Data ones(const Dims& dims) { return {DType::kFloat32, dims, std::vector(Shape(dims).elements(), 1.0)}; }
Data integer(double value) { return {DType::kInt32, {}, {value}}; }

// Takes `step` to x as many times as input 1 says; for ever, if that is negative.
Module looping(const std::function<Value(Builder&, Value)>& step) {
  return make_module({ones({1}), integer(0)}, [&](Builder& outer, const Values& inputs) {
    Builder condition = outer.subgraph();
    Builder body = outer.subgraph();
    for (Builder* inner : {&condition, &body}) {
      for (const Value input : inputs) inner->input(outer.encoding(input), outer.info(input).dims);
    }
    const Value left = condition.graph().inputs[1];
    condition.graph().outputs = {condition.compare(CompareFn::kNotEqual, left, condition.scalar(0, DType::kInt32))};
    const Values old = body.graph().inputs;
    const Value fewer = body.subtract(old[1], body.scalar(1, DType::kInt32));
    body.graph().outputs = {step(body, old[0]), body.binary(BinaryFn::kMaximum, fewer, body.scalar(-1, DType::kInt32))};
    return outer.emit_many(Op::kWhile, encode_attrs(WhileAttrs{condition.index(), body.index()}), inputs,
                           {DType::kFloat32, DType::kInt32});
  });
}

Status run(Session& session, const std::vector<Data>& inputs) {
  for (size_t index = 0; index < inputs.size(); ++index) THIMBLE_TRY(session.set_input(index, inputs[index].view()));
  return session.run();
}

Status create_limited(const Runner& runner, uint64_t limit, Owned<Session>& session) {
  thimble_session_options options = {};
  options.memory_limit = limit;
  return Session::create(runner.model(), options, session);
}

bool has(const Status& status, const char* part) {
  return std::string(status.message()).find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("an endless loop is cancelled from another thread, and the session runs again") {
  Runner runner(looping([](Builder& body, Value x) { return body.add(x, body.scalar(1)); }));
  std::atomic<bool> has_ended = false;
  std::thread canceller([&] {
    for (; !has_ended; std::this_thread::yield()) runner.session().cancel();
  });
  const Status status = run(runner.session(), {ones({1}), integer(-1)});
  has_ended = true;
  canceller.join();
  CHECK(status.code() == THIMBLE_CANCELLED);
  runner.session().cancel();
  CHECK(runner.run({ones({1}), integer(5)})[0].values() == std::vector<double>{6});
}

TEST_CASE("a reference kernel whose time outgrows its tensors can be stopped part way") {
  const std::pair<Op, AttrWords> kernels[] = {{Op::kMatMul, {}},
                                              {Op::kConv, encode_attrs(ConvAttrs{{Padding::kSame}})},
                                              {Op::kPool, encode_attrs(PoolAttrs{.height = 8, .width = 8})},
                                              {Op::kAttention, {}},
                                              {Op::kCholesky, {}}};
  for (const auto& kernel : kernels) {
    const Op op = kernel.first;
    const Data x = ones({1, 16, 16, 16});
    const auto recipe = [&](Builder& builder, const Values& inputs) {
      return Values{builder.emit(op, kernel.second, Values(traits(op).required_inputs, inputs[0]))};
    };
    Runner runner(make_module({x}, recipe), all_setups()[0]);
    runner.session().context().allowance.limit_work(10'000);
    const Status status = run(runner.session(), {x});
    CHECK(status.code() == THIMBLE_CANCELLED);
    CHECK(has(status, traits(op).name));
  }
}

TEST_CASE("an input that needs more than the memory limit is refused, and a smaller one then runs") {
  const Runner runner(make_module({ones({1})}, [](Builder& builder, const Values& inputs) {
    return Values{builder.add(inputs[0], builder.unsqueeze(inputs[0], {1}))};
  }));
  Owned<Session> session;
  CHECK(has(create_limited(runner, 100, session), "memory_limit of 100"));
  check(create_limited(runner, kLimit, session));
  for (const int64_t size : {400, 600, 500, 40'000, 3}) {
    CAPTURE(size);
    const Status status = run(*session, {ones({size})});
    const bool fits = static_cast<uint64_t>(size * size) * sizeof(float) < kLimit;
    CHECK(status.code() == (fits ? THIMBLE_OK : THIMBLE_OUT_OF_MEMORY));
    CHECK(has(status, fits ? "" : "memory_limit of 1048576"));
    CHECK(session->context().allowance.bytes_held() <= kLimit);
  }
}

TEST_CASE("a loop that grows for ever stops at the memory limit, and gives its memory back") {
  const Runner runner(looping([](Builder& body, Value x) { return body.concat({x, x}, 0); }));
  Owned<Session> session;
  check(create_limited(runner, kLimit, session));
  const uint64_t at_rest = session->context().allowance.bytes_held();
  CHECK(run(*session, {ones({1}), integer(-1)}).code() == THIMBLE_OUT_OF_MEMORY);
  CHECK(session->context().allowance.bytes_held() == at_rest);
  check(run(*session, {ones({1}), integer(3)}));
  thimble_tensor output = {};
  check(session->output(0, output));
  CHECK(Data({}, output).values() == ones({8}).values());
}

}  // namespace thimble::test
