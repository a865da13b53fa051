#include "tensorflow_addons_like/torch/ctc_top_k.h"

#include <cmath>
#include <numeric>

#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"
#include "torch/csrc/inductor/aoti_torch/generated/c_shim_aten.h"

namespace tfal::pytorch {
namespace {

constexpr int64_t kLastAxis = -1;

// The stable ABI cannot pass a Scalar, so a number is a tensor like `other`.
Tensor Number(double value, const Tensor& other) {
  const Tensor number = Empty({}, aoti_torch_dtype_float64());
  *static_cast<double*>(number.data_ptr()) = value;
  return Beside(other, OnCpu(number, TypeOf(other)));
}

// Of floats, which hold twice the most classes exactly.
Tensor Range(int64_t size, const Tensor& other) {
  const Tensor range = Empty({size}, aoti_torch_dtype_float32());
  auto* const first = static_cast<float*>(range.data_ptr());
  std::iota(first, first + size, 0);
  return Beside(other, range);
}

Tensor Apply(const char* op, const Tensor& x) { return Dispatch(op, "", x)[0]; }

Tensor Apply(const char* op, const Tensor& x, const Tensor& y) {
  return Dispatch(op, "Tensor", x, y)[0];
}

Tensor Apply(const char* op, const Tensor& x, double y) {
  return Apply(op, x, Number(y, x));
}

Tensor Minus(const Tensor& x, const Tensor& y) {
  AtenTensorHandle difference;
  TORCH_ERROR_CODE_CHECK(
      aoti_torch_aten_subtract_Tensor(x.get(), y.get(), 1, &difference));
  return Tensor(difference);
}

Tensor Minus(const Tensor& x, double y) { return Minus(x, Number(y, x)); }

Tensor Filled(const Tensor& x, const Tensor& mask, double value) {
  return Dispatch("aten::where", "self", mask, Number(value, x), x)[0];
}

// These work on the last axis, and keep it.
Tensor Extreme(const char* op, const Tensor& x) {
  return Dispatch(op, "", x, Shape{kLastAxis}, true)[0];
}

Tensor Sum(const Tensor& x) {
  return Dispatch("aten::sum", "dim_IntList", x,
                  std::optional(Shape{kLastAxis}), true, std::nullopt)[0];
}

// The values and their indices.
std::array<Tensor, 2> Best(const Tensor& x, int64_t k) {
  return Dispatch<Tensor, 2>("aten::topk", "", x, k, kLastAxis, true, true);
}

// The `k` greatest, with ties to the lower index.
Tensor BestClasses(const Tensor& key, const Tensor& index, int64_t k) {
  // topk breaks ties in any way, so it first only finds the last value.
  const Tensor last = Extreme("aten::amin", Best(key, k)[0]);
  const auto is = [&](const char* comparison) {
    return Converted(Apply(comparison, key, last), TypeOf(index));
  };
  const Tensor tier = Minus(is("aten::gt"), is("aten::lt"));
  return Best(Minus(Apply("aten::mul", tier, index.numel()), index), k)[1];
}

}  // namespace

bool GainsByTopK(const ctc::Decoder& decoder, const Input& input) {
  const Tensor& values = input.values;
  if (input.classes || values.is_cpu() || values.numel() == 0 ||
      IsInteger(values) || IsComplex(values)) {
    return false;
  }
  constexpr int64_t kBytesPerClass = sizeof(float) + sizeof(int32_t);
  const int64_t classes = ShapeOf(values).back();
  return classes == decoder.labels().size() &&
         kBytesPerClass * decoder.CoveringK() <
             classes * static_cast<int64_t>(values.element_size());
}

ctc::InputType CommonInputType(const ctc::Decoder& decoder,
                               const Tensor& emissions) {
  const ctc::InputType declared = decoder.spec().search.input_type;
  if (declared != ctc::InputType::kAuto) return declared;
  // Within an op, not every device can make a view.
  const Tensor zero = Converted(Range(1, emissions), aoti_torch_dtype_int64());
  const Readable first({Dispatch("aten::index_select", "", emissions,
                                 emissions.dim() - 2, zero)[0]},
                       "the batch");
  const bool is_chunk = emissions.dim() == 2;
  ctc::FrameScanner scanner(decoder.labels().size(), 0, declared);
  ctc::InputType common = declared;
  for (int64_t item = 0; item < (is_chunk ? 1 : emissions.size(0)); ++item) {
    scanner.set_guess({declared});
    scanner.Scan(is_chunk ? first.AsChunk() : first.AsBatch().Item(item, 1), 0);
    const ctc::FrameScanner::Guess guess = scanner.guess();
    if (item > 0 && guess.type != common) return declared;
    common = guess.type;
  }
  return common;
}

Input TopKOf(const ctc::Decoder& decoder, const Tensor& emissions,
             ctc::InputType type) {
  const int32_t float32 = aoti_torch_dtype_float32();
  Tensor x = emissions;
  if (TypeOf(x) != aoti_torch_dtype_float64()) x = Converted(x, float32);
  if (type == ctc::InputType::kProbabilities) {
    x = Filled(x, Apply("aten::gt", Extreme("aten::amax", x), 1), NAN);
    if (decoder.spec().search.input_type != type) {
      const Tensor error = Apply("aten::abs", Minus(Sum(x), 1));
      x = Filled(x, Apply("aten::gt", error, ctc::kProbabilitySumTolerance),
                 NAN);
    }
    x = Apply("aten::log", x);
  }
  const Tensor index = Range(decoder.labels().size(), x);
  const Tensor is_blank = Apply("aten::eq", index, decoder.labels().blank());
  const Tensor best =
      BestClasses(Filled(x, is_blank, INFINITY), index, decoder.CoveringK());
  x = Minus(x, Extreme("aten::amax", x));
  Tensor log_sum = Apply("aten::log", Sum(Apply("aten::exp", x)));
  // Rounded as in ctc/_top_k.py, so that ties stay ties.
  log_sum = Minus(Minus(Converted(log_sum, float32), -16), 16);
  x = Dispatch("aten::gather", "", x, kLastAxis, best, false)[0];
  return {Minus(Converted(x, float32), log_sum),
          Converted(best, aoti_torch_dtype_int32())};
}

}  // namespace tfal::pytorch
