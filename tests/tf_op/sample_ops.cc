// Ops that between them use all of tfal/tf_op.h.

#include <sys/wait.h>
#include <unistd.h>

#include <set>

#include "tfal/tf_op.h"

namespace {

namespace tf = tfal::tf;

TFAL_REGISTER_OP("SampleScale")
    .Input("x: T")
    .Attr("factor: float = 2")
    .Attr("T: {float, int64, half, double}")
    .Output("y: T")
    .SetShapeFn(tf::UnchangedShape);

template <typename T>
class ScaleOp {
 public:
  explicit ScaleOp(tf::Construction& node)
      : factor_(node.attr<float>("factor")) {
    if (factor_ < 0) throw std::invalid_argument("factor is negative");
  }

  void Compute(tf::Context& context) const {
    const tf::Tensor input = context.input(0);
    const auto x = input.flat<T>();
    const auto y = context.allocate_output(0, input.shape()).flat<T>();
    context.ParallelFor(x.size(), [&](int64_t i) { y[i] = factor_ * x[i]; });
  }

 private:
  const float factor_;
};

struct ForwardOp {
  void Compute(tf::Context& context) {
    context.set_output(0, context.input(0));
  }
};

TFAL_REGISTER_KERNEL("SampleScale", ScaleOp<float>).TypeConstraint<float>("T");
TFAL_REGISTER_KERNEL("SampleScale", ScaleOp<int64_t>)
    .TypeConstraint<int64_t>("T");
TFAL_REGISTER_KERNEL("SampleScale", ForwardOp).TypeConstraint("T", TF_HALF);

TFAL_REGISTER_OP("SampleJoin")
    .Input("parts: N * string")
    .Attr("N: int")
    .Output("joined: string")
    .Output("first: string")
    .SetShapeFn([](tf::ShapeContext& c) {
      int64_t size = tf::kUnknown;
      for (int i = 0; i < c.num_inputs(); ++i) {
        size = tf::Merge(size, c.input(i, 1)[0]);
      }
      c.set_output(0, {size});
    });

struct JoinOp {
  void Compute(tf::Context& context) {
    const std::vector<tf::Tensor> parts = context.input_list("parts");
    parts[0].CheckRank(1, "parts");
    const tf::Shape shape = {parts[0].dim(-1)};
    const auto joined = context.allocate_output(0, shape).flat<tf::String>();
    const auto first = context.allocate_output(1, shape).flat<tf::String>();
    for (int64_t i = 0; i < joined.size(); ++i) {
      std::string text;
      for (const tf::Tensor& part : parts) text += part.flat<tf::String>()[i];
      joined[i] = text;
      first[i] = parts[0].flat<tf::String>()[i];
    }
  }
};
TFAL_REGISTER_KERNEL("SampleJoin", JoinOp);

TFAL_REGISTER_OP("SampleAttrs")
    .Attr("number: int")
    .Attr("flag: bool")
    .Attr("kind: type")
    .Attr("word: string")
    .Attr("numbers: list(int)")
    .Attr("reals: list(float)")
    .Attr("flags: list(bool)")
    .Attr("kinds: list(type) >= 0")
    .Attr("words: list(string)")
    .Output("text: string")
    .SetShapeFn(tf::ScalarShape);

class AttrsOp {
 public:
  explicit AttrsOp(tf::Construction& node) {
    Add(node.attr<int32_t>("number"));
    Add(node.attr<bool>("flag"));
    Add(node.attr<TF_DataType>("kind"));
    Add(node.attr<std::string>("word"));
    for (auto x : node.attr<std::vector<int64_t>>("numbers")) Add(x);
    for (auto x : node.attr<std::vector<float>>("reals")) Add(x * 2);
    for (bool x : node.attr<std::vector<bool>>("flags")) Add(x);
    for (auto x : node.attr<std::vector<TF_DataType>>("kinds")) Add(x);
    for (auto x : node.attr<std::vector<std::string>>("words")) Add(x);
  }

  void Compute(tf::Context& context) const {
    context.allocate_output(0, {}).scalar<tf::String>() = text_;
  }

 private:
  void Add(const std::string& word) { text_ += word + ','; }
  void Add(int64_t number) { Add(std::to_string(number)); }

  std::string text_;
};
TFAL_REGISTER_KERNEL("SampleAttrs", AttrsOp);

TFAL_REGISTER_OP("SampleFail").Input("how: string").Output("never: float");

struct FailOp {
  void Compute(tf::Context& context) {
    const tf::Tensor input = context.input(0);
    const std::string_view how = input.scalar<tf::String>("how");
    if (how == "code") throw tf::Error(TF_NOT_FOUND, "no such thing");
    if (how == "memory") throw std::bad_alloc();
    if (how == "range") throw std::out_of_range("past the end");
    if (how == "other") throw 1;
    if (how == "type") input.flat<float>();
    if (how == "axis") input.dim(0);
    if (how == "input") context.input(1);
    if (how == "list") context.input_list("none");
    if (how == "output") context.allocate_output(1, {});
    if (how == "forward") context.set_output(0, input);
    if (how == "negative") context.allocate_output(0, {-1});
    if (how == "huge") context.allocate_output(0, {1LL << 40, 1LL << 40, 0});
    context.ParallelFor(100'000, [](int64_t i) {
      if (i >= 777) throw std::invalid_argument(std::to_string(i) + " is bad");
    });
  }
};
TFAL_REGISTER_KERNEL("SampleFail", FailOp);

// How many threads a loop runs on. With `fork`, how many it does in a child.
TFAL_REGISTER_OP("SampleThreads")
    .Attr("fork: bool = false")
    .Output("count: int32")
    .SetIsStateful();

class ThreadsOp {
 public:
  explicit ThreadsOp(tf::Construction& node) : fork_(node.attr<bool>("fork")) {}

  void Compute(tf::Context& context) const {
    int count = Count(context);
    if (fork_) {
      const pid_t child = fork();
      if (child == 0) _exit(Count(context));
      waitpid(child, &count, 0);
      count = WEXITSTATUS(count);
    }
    context.allocate_output(0, {}).scalar<int32_t>() = count;
  }

 private:
  static int Count(tf::Context& context) {
    const size_t expected = context.num_threads();
    std::mutex mutex;
    std::condition_variable arrived;
    std::set<std::thread::id> threads;
    const auto deadline =
        std::chrono::steady_clock::now() + std::chrono::seconds(30);
    context.ParallelFor(4 * expected, [&](int64_t) {
      std::unique_lock lock(mutex);
      threads.insert(std::this_thread::get_id());
      arrived.notify_all();
      arrived.wait_until(lock, deadline,
                         [&] { return threads.size() >= expected; });
    });
    return threads.size();
  }

  const bool fork_;
};
TFAL_REGISTER_KERNEL("SampleThreads", ThreadsOp);

}  // namespace
