// The frame pass for a tensor off the CPU. It runs where the tensor lies, so
// that only each frame's best classes are copied.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_CTC_TOP_K_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_CTC_TOP_K_H_

#include <cmath>
#include <optional>
#include <tuple>

#include "ATen/ops/arange.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/torch/ctc_inputs.h"

namespace tfal {

// Whether these are dense values of which a TopK would be the smaller copy.
inline bool GainsByTopK(const ctc::Decoder& decoder, const Input& input) {
  const at::Tensor& values = input.values;
  constexpr int64_t kBytesPerClass = sizeof(float) + sizeof(int32_t);
  return !input.classes && !values.is_cpu() && values.is_floating_point() &&
         values.numel() > 0 && values.size(-1) == decoder.labels().size() &&
         kBytesPerClass * decoder.CoveringK() <
             values.size(-1) * values.element_size();
}

// What the core takes every item of `[items, time, classes]` for. kAuto if they
// differ. Throws InvalidArgument, also if first frames cannot tell.
inline ctc::InputType CommonInputType(const ctc::Decoder& decoder,
                                      const at::Tensor& batch) {
  const ctc::InputType declared = decoder.spec().search.input_type;
  if (declared != ctc::InputType::kAuto) return declared;
  // Within an op, not every device can make a view.
  const at::Tensor zero = at::arange(1, batch.options().dtype(at::kLong));
  const Readable first({batch.detach().index_select(1, zero)}, "the batch");
  ctc::FrameScanner scanner(batch.size(2), 0, declared);
  ctc::InputType common = declared;
  for (int64_t item = 0; item < batch.size(0); ++item) {
    scanner.set_guess({declared});
    scanner.Scan(first.AsBatch().Item(item, 1), 0);
    const ctc::FrameScanner::Guess guess = scanner.guess();
    if (item > 0 && guess.type != common) return declared;
    common = guess.type;
  }
  return common;
}

// A frame that the core would refuse becomes NaN, as it may be padding.
inline Input TopKOf(const ctc::Decoder& decoder, const at::Tensor& emissions,
                    ctc::InputType type) {
  at::Tensor x = emissions.detach();
  if (x.scalar_type() != at::kDouble) x = x.to(at::kFloat);
  if (type == ctc::InputType::kProbabilities) {
    at::Tensor is_bad = x.amax(-1, true).gt(1);
    if (decoder.spec().search.input_type != type) {
      is_bad = is_bad.logical_or(
          x.sum(-1, true).sub(1).abs().gt(ctc::kProbabilitySumTolerance));
    }
    x = x.log().masked_fill(is_bad, NAN);
  }
  const int64_t k = decoder.CoveringK(), classes = x.size(-1);
  const at::Tensor index = at::arange(classes, x.options().dtype(at::kInt));
  const at::Tensor key =
      x.masked_fill(index.eq(decoder.labels().blank()), INFINITY);
  // topk breaks ties in any way, so it first only finds the last value.
  const at::Tensor last = std::get<0>(key.topk(k)).amin(-1, true);
  const at::Tensor tier = key.gt(last).to(at::kInt).add(key.ge(last));
  const at::Tensor best = std::get<1>(tier.mul(classes).sub(index).topk(k));
  x = x.sub(x.amax(-1, true));
  // Rounded as in ctc/_top_k.py, so that ties stay ties.
  const at::Tensor log_sum =
      x.exp().sum(-1, true).log().to(at::kFloat).add(16).sub(16);
  return {x.gather(-1, best).to(at::kFloat).sub(log_sum), best.to(at::kInt)};
}

// Returns `use(input)`, by way of a TopK if `type_of()` is not kAuto. An input
// that is refused goes again whole, for the message that names its class.
template <typename TypeOf, typename Use>
auto WithSmallestCopy(const ctc::Decoder& decoder, const Input& input,
                      TypeOf type_of, Use use) {
  try {
    const ctc::InputType type =
        GainsByTopK(decoder, input) ? type_of() : ctc::InputType::kAuto;
    if (type != ctc::InputType::kAuto) {
      return use(TopKOf(decoder, input.values, type));
    }
  } catch (const InvalidArgument&) {
  }
  return use(input);
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_CTC_TOP_K_H_
