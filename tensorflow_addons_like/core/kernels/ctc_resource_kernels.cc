// The kernels of ../ops/ctc_resource_ops.cc, but for those of streams.

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/platform/env.h"
#include "tensorflow_addons_like/core/kernels/core_bridge.h"
#include "tensorflow_addons_like/core/kernels/decoder_resource.h"
#include "tensorflow_addons_like/core/kernels/resource_handles.h"
#include "tensorflow_addons_like/core/kernels/tensors.h"
#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/batch_call.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal {
namespace {

using ::tensorflow::OpKernelConstruction;
using ::tensorflow::OpKernelContext;
using ::tensorflow::Tensor;
using ::tensorflow::tstring;

class DecoderHandleOp : public HandleOp<DecoderResource> {
 public:
  using HandleOp::HandleOp;

 private:
  DecoderResource* Make() const override { return new DecoderResource; }
};

// Copies, and does not map: the file may be remote, and TensorFlow overwrites
// an asset in place when a model is exported again.
absl::StatusOr<Bytes> ReadFile(tensorflow::Env& env, const std::string& path) {
  uint64_t size;
  TF_RETURN_IF_ERROR(env.GetFileSize(path, &size));
  std::unique_ptr<tensorflow::RandomAccessFile> file;
  TF_RETURN_IF_ERROR(env.NewRandomAccessFile(path, &file));
  std::shared_ptr<char> memory = AllocateBytes(size);
  absl::string_view read;
  TF_RETURN_IF_ERROR(file->Read(0, read, absl::MakeSpan(memory.get(), size)));
  if (read.data() != memory.get()) return Bytes::Copy(read);
  return Bytes(std::move(memory), read.size());
}

class LoadOp : public CoreKernel {
 public:
  using CoreKernel::CoreKernel;

 private:
  absl::Status Run(OpKernelContext* context) override {
    TF_ASSIGN_OR_RETURN(DecoderResource* const resource,
                        ResourceOf<DecoderResource>(context, 0));
    if (context->input(1).NumElements() != 1) {
      throw InvalidArgument("filename must be one string");
    }
    if (resource->decoder()) return absl::OkStatus();
    const std::string path = context->input(1).flat<tstring>()(0);
    TF_ASSIGN_OR_RETURN(const Bytes file, ReadFile(*context->env(), path));
    const SharedDecoder hosted = ctc::HostedDecoder::Open(file, path);
    for (const std::string& warning : hosted->decoder()->Warnings()) {
      LOG(WARNING) << warning;
    }
    resource->SetIfEmpty(hosted);
    return absl::OkStatus();
  }
};

class SerializeOp : public CoreKernel {
 public:
  using CoreKernel::CoreKernel;

 private:
  absl::Status Run(OpKernelContext* context) override {
    TF_ASSIGN_OR_RETURN(const SharedDecoder decoder, DecoderOf(context));
    Tensor* output;
    TF_RETURN_IF_ERROR(context->allocate_output(0, {}, &output));
    Assign(decoder->file().view(), output->scalar<tstring>()());
    return absl::OkStatus();
  }
};

template <typename From, typename To>
std::vector<To> ElementsOf(const Tensor& tensor) {
  const auto elements = tensor.flat<From>();
  return std::vector<To>(elements.data(), elements.data() + elements.size());
}

ctc::EmissionsBatch BatchOf(const Tensor& emissions) {
  const ctc::Shape shape = ShapeOf(emissions);
  ctc::CheckBatchShape(shape);
  // The sizes of an empty tensor may be too large to multiply.
  const int64_t item_stride =
      emissions.NumElements() == 0 ? 0 : shape[1] * shape[2];
  return {emissions.data(), ElementTypeOf(emissions.dtype()),
          shape[0],         shape[1],
          shape[2],         item_stride,
          shape[2]};
}

std::optional<std::vector<int64_t>> LengthsOf(const Tensor* lengths) {
  if (lengths == nullptr) return std::nullopt;
  ctc::CheckLengthsShape(ShapeOf(*lengths));
  return lengths->dtype() == tensorflow::DT_INT32
             ? ElementsOf<int32_t, int64_t>(*lengths)
             : ElementsOf<int64_t, int64_t>(*lengths);
}

ctc::BatchHotwords HotwordsOf(OpKernelContext* context,
                              const ctc::Decoder& decoder) {
  tensorflow::OpInputList lists;
  if (!context->input_list("hotwords", &lists).ok() || lists.size() > 2) {
    throw InvalidArgument("hotwords must be at most two tensors");
  }
  ctc::BatchHotwords::List shared;
  if (lists.size() > 0) {
    ctc::CheckHotwordsShape(ShapeOf(lists[0]));
    shared = ctc::ParseHotwords(ElementsOf<tstring, std::string>(lists[0]));
  }
  if (lists.size() < 2) return ctc::BatchHotwords(decoder, std::move(shared));
  ctc::CheckItemHotwordsShape(ShapeOf(lists[1]));
  std::vector<ctc::BatchHotwords::List> by_item(lists[1].dim_size(0));
  const tstring* row = lists[1].flat<tstring>().data();
  for (ctc::BatchHotwords::List& list : by_item) {
    list = ctc::ParseHotwords(
        std::vector<std::string>(row, row + lists[1].dim_size(1)));
    row += lists[1].dim_size(1);
  }
  return ctc::BatchHotwords(decoder, std::move(shared), std::move(by_item));
}

// `shape` has an element for each of `results`.
absl::Status WriteResults(OpKernelContext* context,
                          const tensorflow::TensorShape& shape,
                          const std::vector<ctc::Hypothesis>& results,
                          std::string_view warning) {
  int64_t label_count = 0, word_count = 0;
  for (const ctc::Hypothesis& result : results) {
    label_count += result.tokens.size();
    word_count += result.words->size();
  }
  absl::Status status;
  int output = 0;
  const auto allocate = [&](const tensorflow::TensorShape& sizes, auto*& data) {
    Tensor* tensor;
    if (status.ok())
      status = context->allocate_output(output++, sizes, &tensor);
    if (status.ok()) data = static_cast<decltype(+data)>(tensor->data());
  };
  tstring *text = nullptr, *word_text = nullptr, *warning_text = nullptr;
  float *score = nullptr, *confidence = nullptr;
  int32_t *label = nullptr, *start = nullptr, *end = nullptr;
  int64_t *label_splits = nullptr, *word_splits = nullptr;
  allocate(shape, text);
  allocate(shape, score);
  allocate({label_count}, label);
  allocate({shape.num_elements() + 1}, label_splits);
  allocate({word_count}, word_text);
  allocate({word_count}, start);
  allocate({word_count}, end);
  allocate({word_count}, confidence);
  allocate({shape.num_elements() + 1}, word_splits);
  allocate({}, warning_text);
  TF_RETURN_IF_ERROR(status);

  Assign(warning, *warning_text);
  label_splits[0] = word_splits[0] = 0;
  for (size_t row = 0; row < results.size(); ++row) {
    const ctc::Hypothesis& hypothesis = results[row];
    const std::vector<ctc::Word>& words = *hypothesis.words;
    Assign(hypothesis.text, text[row]);
    score[row] = hypothesis.score;
    label_splits[row + 1] = label_splits[row] + hypothesis.tokens.size();
    word_splits[row + 1] = word_splits[row] + words.size();
    for (const ctc::Token& token : hypothesis.tokens) *label++ = token.label;
    for (const ctc::Word& word : words) {
      Assign(word.text, *word_text++);
      *start++ = word.start;
      *end++ = word.end;
      *confidence++ = word.confidence;
    }
  }
  return absl::OkStatus();
}

class DecodeOp : public CoreKernel {
 public:
  explicit DecodeOp(OpKernelConstruction* context)
      : CoreKernel(context),
        is_top_k_(type_string() == "CTCDecoderDecodeTopK") {
    int64_t nbest;
    OP_REQUIRES_OK(context, context->GetAttr("nbest", &nbest));
    if (nbest != 0) nbest_ = nbest;
  }

 private:
  absl::Status Run(OpKernelContext* context) override {
    TF_ASSIGN_OR_RETURN(const SharedDecoder hosted, DecoderOf(context));
    const ctc::Decoder& decoder = *hosted->decoder();
    const ctc::BatchHotwords hotwords = HotwordsOf(context, decoder);
    ctc::EmissionsBatch batch = BatchOf(context->input(1));
    if (is_top_k_) {
      batch.top_classes =
          TopClassesOf(context->input(1), context->input(num_inputs() - 1));
    }
    const ctc::BatchCall call(decoder, batch,
                              LengthsOf(OptionalInput(context, "lengths")),
                              hotwords, nbest_);
    tensorflow::TensorShape shape({call.items()});
    if (nbest_) TF_RETURN_IF_ERROR(shape.AddDimWithStatus(*nbest_));

    const std::vector<ctc::Hypothesis> results = call.DecodeAll(
        [&](const auto& worker) { OnThreads(context, call.items(), worker); },
        StopWhenCancelled(context));
    std::string warning = hotwords.warning();
    // A server may have the same cause in every request.
    if (!warning.empty()) LOG_EVERY_N_SEC(WARNING, 60) << warning;
    if (*call.warning()) {
      LOG_EVERY_N_SEC(WARNING, 60) << call.warning();
      warning += Concat(warning.empty() ? "" : "; ", call.warning());
    }
    return WriteResults(context, shape, results, warning);
  }

  const bool is_top_k_;
  std::optional<int64_t> nbest_;
};

using ::tensorflow::DEVICE_CPU;
REGISTER_KERNEL_BUILDER(Name("CTCDecoderHandle").Device(DEVICE_CPU),
                        DecoderHandleOp);
REGISTER_KERNEL_BUILDER(Name("CTCDecoderLoad").Device(DEVICE_CPU), LoadOp);
REGISTER_KERNEL_BUILDER(Name("CTCDecoderSerialize").Device(DEVICE_CPU),
                        SerializeOp);
REGISTER_KERNEL_BUILDER(Name("CTCDecoderDecode").Device(DEVICE_CPU), DecodeOp);
REGISTER_KERNEL_BUILDER(Name("CTCDecoderDecodeTopK").Device(DEVICE_CPU),
                        DecodeOp);

}  // namespace
}  // namespace tfal
