// From ONNX Runtime's tensors to the core's arguments, and from its results
// back. These throw InvalidArgument, or Ort::Exception.
#ifndef TENSORFLOW_ADDONS_LIKE_ONNX_TENSORS_H_
#define TENSORFLOW_ADDONS_LIKE_ONNX_TENSORS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "onnxruntime_cxx_api.h"
#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/batch_call.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal::onnx {

// The result points into the tensor.
ctc::EmissionsBatch BatchOf(Ort::ConstValue emissions);
// An input that is left out is null.
std::optional<std::vector<int64_t>> LengthsOf(Ort::ConstValue lengths);
ctc::BatchHotwords HotwordsOf(const ctc::Decoder& decoder,
                              Ort::ConstValue shared, Ort::ConstValue by_item);

inline constexpr ONNXTensorElementDataType kOutputTypes[] = {
    ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING,  // text
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,   // score
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,   // labels
    ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING,  // words
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,   // word_start
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,   // word_end
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,   // word_confidence
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,   // label_count
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,   // word_count
};

// Writes those outputs. `shape` has an element for each of `results`, and a
// list gains an axis on which it is padded to the longest.
void WriteResults(Ort::KernelContext context, const ctc::Shape& shape,
                  const std::vector<ctc::Hypothesis>& results);

}  // namespace tfal::onnx

#endif  // TENSORFLOW_ADDONS_LIKE_ONNX_TENSORS_H_
