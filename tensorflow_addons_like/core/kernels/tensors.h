// Reads and writes tensors for the kernels of a decoder in a resource.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_TENSORS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_TENSORS_H_

#include <string_view>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"

namespace tfal {

inline ctc::Shape ShapeOf(const tensorflow::Tensor& tensor) {
  const auto sizes = tensor.shape().dim_sizes();
  return {sizes.begin(), sizes.end()};
}

// Null if the input is left out.
inline const tensorflow::Tensor* OptionalInput(
    tensorflow::OpKernelContext* context, const char* name) {
  tensorflow::OpInputList list;
  if (!context->input_list(name, &list).ok() || list.size() > 1) {
    throw InvalidArgument(Concat(name, " must be at most one tensor"));
  }
  return list.size() == 1 ? &list[0] : nullptr;
}

inline ctc::TopClasses TopClassesOf(const tensorflow::Tensor& values,
                                    const tensorflow::Tensor& classes) {
  ctc::CheckTopKShapes(ShapeOf(values), ShapeOf(classes));
  return classes.flat<int32_t>().data();
}

// tstring crashes when an allocation fails, so the same one is tried first.
inline void Assign(std::string_view text, tensorflow::tstring& output) {
  if (text.size() > output.capacity()) {
    ::operator delete(::operator new(TF_align16(text.size() + 1)));
  }
  output.assign(text.data(), text.size());
}

}  // namespace tfal

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_KERNELS_TENSORS_H_
