// The frame pass for a tensor off the CPU. It runs where the tensor lies, so
// that only each frame's best classes are copied.
#ifndef TENSORFLOW_ADDONS_LIKE_TORCH_CTC_TOP_K_H_
#define TENSORFLOW_ADDONS_LIKE_TORCH_CTC_TOP_K_H_

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/torch/ctc_inputs.h"

namespace tfal::pytorch {

// Whether these are dense values of which a TopK would be the smaller copy.
bool GainsByTopK(const ctc::Decoder& decoder, const Input& input);

// What the core takes a chunk for, or every item of a batch. kAuto if they
// differ. Throws InvalidArgument, also if first frames cannot tell.
ctc::InputType CommonInputType(const ctc::Decoder& decoder,
                               const Tensor& emissions);

// A frame that the core would refuse becomes NaN, as it may be padding.
Input TopKOf(const ctc::Decoder& decoder, const Tensor& emissions,
             ctc::InputType type);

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

}  // namespace tfal::pytorch

#endif  // TENSORFLOW_ADDONS_LIKE_TORCH_CTC_TOP_K_H_
