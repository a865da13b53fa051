#include "levenshtein/levenshtein.h"

#include "tfal/tf_op.h"

namespace {

namespace tf = tfal::tf;

TFAL_REGISTER_OP("Custom>Levenshtein")
    .Input("first: int64")
    .Input("first_lengths: int64")
    .Input("second: int64")
    .Input("second_lengths: int64")
    .Output("distances: int64")
    .SetShapeFn([](tf::ShapeContext& context) {
      int64_t rows = tf::kUnknown;
      for (int i = 0; i < 4; ++i) {
        rows = tf::Merge(rows, context.input(i, i % 2 ? 1 : 2)[0]);
      }
      context.set_output(0, {rows});
    });

levenshtein::Batch Checked(const tf::Tensor& tokens, const tf::Tensor& lengths,
                           int64_t rows) {
  tokens.CheckRank(2, "a batch");
  lengths.CheckRank(1, "its lengths");
  if (tokens.dim(0) != rows || lengths.dim(0) != rows) {
    throw std::invalid_argument("the inputs differ in their number of rows");
  }
  return {tokens.flat<int64_t>().data(), lengths.flat<int64_t>().data(),
          tokens.dim(1)};
}

struct LevenshteinKernel {
  void Compute(tf::Context& context) const {
    const int64_t rows = context.input(1).size();
    const auto first = Checked(context.input(0), context.input(1), rows);
    const auto second = Checked(context.input(2), context.input(3), rows);
    const auto distances = context.allocate_output(0, {rows}).flat<int64_t>();
    context.ParallelFor(rows, [&](int64_t row) {
      distances[row] = levenshtein::Distance(first, second, row);
    });
  }
};

TFAL_REGISTER_KERNEL("Custom>Levenshtein", LevenshteinKernel);

}  // namespace
