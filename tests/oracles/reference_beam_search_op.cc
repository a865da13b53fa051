// TensorFlow's own C++ decoder, with the label selection that its op hides.

#include <vector>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/util/ctc/ctc_beam_search.h"

namespace tfal {
namespace {

using ::tensorflow::Tensor;

// Decodes one item. It gives the whole beam, with paths padded by -1.
REGISTER_OP("ReferenceBeamSearch")
    .Input("logits: float")
    .Attr("beam_width: int")
    .Attr("label_selection_size: int")
    .Attr("label_selection_margin: float")
    .Output("paths: int32")
    .Output("scores: float");

class ReferenceBeamSearchOp : public tensorflow::OpKernel {
 public:
  explicit ReferenceBeamSearchOp(tensorflow::OpKernelConstruction* context)
      : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("beam_width", &width_));
    OP_REQUIRES_OK(context, context->GetAttr("label_selection_size", &size_));
    OP_REQUIRES_OK(context,
                   context->GetAttr("label_selection_margin", &margin_));
  }

  void Compute(tensorflow::OpKernelContext* context) override {
    using Decoder = tensorflow::ctc::CTCBeamSearchDecoder<float>;
    const auto logits = context->input(0).matrix<float>();
    const int frames = logits.dimension(0), classes = logits.dimension(1);
    Decoder::DefaultBeamScorer scorer;
    Decoder decoder(classes, width_, &scorer);
    decoder.SetLabelSelectionParameters(size_, margin_);
    for (int frame = 0; frame < frames; ++frame) {
      decoder.Step(
          Eigen::Map<const Eigen::ArrayXf>(&logits(frame, 0), classes));
    }
    std::vector<std::vector<int>> paths;
    std::vector<float> scores;
    int count = width_;
    while (!decoder.TopPaths(count, &paths, &scores, false).ok()) --count;

    Tensor *padded, *output;
    OP_REQUIRES_OK(context,
                   context->allocate_output(0, {count, frames}, &padded));
    OP_REQUIRES_OK(context, context->allocate_output(1, {count}, &output));
    padded->flat<int32_t>().setConstant(-1);
    for (int path = 0; path < count; ++path) {
      output->vec<float>()(path) = scores[path];
      for (size_t i = 0; i < paths[path].size(); ++i) {
        padded->matrix<int32_t>()(path, i) = paths[path][i];
      }
    }
  }

 private:
  int width_;
  int size_;
  float margin_;
};

REGISTER_KERNEL_BUILDER(
    Name("ReferenceBeamSearch").Device(tensorflow::DEVICE_CPU),
    ReferenceBeamSearchOp);

}  // namespace
}  // namespace tfal
