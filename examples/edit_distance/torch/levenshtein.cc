#include "levenshtein/levenshtein.h"

#include "torch/csrc/stable/library.h"
#include "torch/csrc/stable/ops.h"
#include "torch/csrc/stable/tensor.h"

namespace {

using torch::stable::Tensor;

Tensor Checked(const Tensor& tensor, int rank, int64_t rows) {
  STD_TORCH_CHECK(tensor.scalar_type() == torch::headeronly::ScalarType::Long,
                  "the inputs must be int64");
  STD_TORCH_CHECK(tensor.dim() == rank, "a batch has two axes, lengths one");
  STD_TORCH_CHECK(tensor.size(0) == rows,
                  "the inputs differ in their number of rows");
  return torch::stable::contiguous(tensor);
}

// Keeps the tensors that a Batch points into.
struct Rows {
  Rows(const Tensor& tokens, const Tensor& lengths, int64_t rows)
      : tokens(Checked(tokens, 2, rows)), lengths(Checked(lengths, 1, rows)) {
    // Here, since parallel_for would lose an error's message.
    const levenshtein::Batch whole = batch();
    for (int64_t row = 0; row < rows; ++row) whole.Length(row);
  }

  levenshtein::Batch batch() const {
    return {tokens.const_data_ptr<int64_t>(), lengths.const_data_ptr<int64_t>(),
            tokens.size(1)};
  }

  Tensor tokens, lengths;
};

Tensor Levenshtein(const Tensor& first, const Tensor& first_lengths,
                   const Tensor& second, const Tensor& second_lengths) {
  const int64_t rows = first_lengths.numel();
  const Rows kept[] = {{first, first_lengths, rows},
                       {second, second_lengths, rows}};
  const levenshtein::Batch a = kept[0].batch(), b = kept[1].batch();
  const Tensor result = torch::stable::new_empty(first, {rows});
  int64_t* distances = result.mutable_data_ptr<int64_t>();
  torch::stable::parallel_for(0, rows, 1, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      distances[row] = levenshtein::Distance(a, b, row);
    }
  });
  return result;
}

STABLE_TORCH_LIBRARY_FRAGMENT(levenshtein, library) {
  library.def(
      "levenshtein(Tensor first, Tensor first_lengths, Tensor second, "
      "Tensor second_lengths) -> Tensor");
}

STABLE_TORCH_LIBRARY_IMPL(levenshtein, CPU, library) {
  library.impl("levenshtein", TORCH_BOX(&Levenshtein));
}

}  // namespace
