// The kernels of ../ops/ctc_resource_ops.cc, but for those of streams.

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/kernels/core_bridge.h"
#include "tensorflow_addons_like/core/kernels/decoder_resource.h"
#include "tensorflow_addons_like/core/kernels/resource_handles.h"
#include "tensorflow_addons_like/core/kernels/runtime.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/batch_call.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"
#include "tfal/tf_op.h"

namespace tfal {
namespace {

class DecoderHandleOp : public HandleOp {
 public:
  explicit DecoderHandleOp(tf::Construction& node)
      : HandleOp(node, DecoderResource::kKind) {}

 private:
  std::shared_ptr<Resource> Make() const override {
    return std::make_shared<DecoderResource>();
  }
};

class LoadOp : public CoreKernel {
  void Run(tf::Context& context) const override {
    const auto resource = ResourceOf<DecoderResource>(context, 0);
    const auto filename = context.input(1).flat<tf::String>();
    if (filename.size() != 1) {
      throw InvalidArgument("filename must be one string");
    }
    if (resource->decoder()) return;
    const std::string path(filename[0]);
    const SharedDecoder hosted =
        ctc::HostedDecoder::Open(runtime::ReadFile(context, path), path);
    for (const std::string& warning : hosted->decoder()->Warnings()) {
      runtime::LogWarning(warning);
    }
    resource->SetIfEmpty(hosted);
  }
};

class SerializeOp : public CoreKernel {
  void Run(tf::Context& context) const override {
    const SharedDecoder hosted = DecoderOf(context);
    context.allocate_output(0, {}).scalar<tf::String>() = hosted->file().view();
  }
};

template <typename From, typename To>
std::vector<To> ElementsOf(const tf::Tensor& tensor) {
  const auto elements = tensor.flat<From>();
  return std::vector<To>(elements.begin(), elements.end());
}

ctc::EmissionsBatch BatchOf(const tf::Tensor& emissions) {
  const tf::Shape shape = emissions.shape();
  ctc::CheckBatchShape(shape);
  // The sizes of an empty tensor may be too large to multiply.
  const int64_t item_stride = emissions.size() == 0 ? 0 : shape[1] * shape[2];
  return {emissions.data(), ElementTypeOf(emissions),
          shape[0],         shape[1],
          shape[2],         item_stride,
          shape[2]};
}

std::optional<std::vector<int64_t>> LengthsOf(tf::Context& context) {
  const std::optional<tf::Tensor> lengths = OptionalInput(context, "lengths");
  if (!lengths) return std::nullopt;
  ctc::CheckLengthsShape(lengths->shape());
  return lengths->dtype() == TF_INT32 ? ElementsOf<int32_t, int64_t>(*lengths)
                                      : ElementsOf<int64_t, int64_t>(*lengths);
}

ctc::BatchHotwords HotwordsOf(tf::Context& context,
                              const ctc::Decoder& decoder) {
  const std::vector<tf::Tensor> lists = context.input_list("hotwords");
  if (lists.size() > 2) {
    throw InvalidArgument("hotwords must be at most two tensors");
  }
  ctc::BatchHotwords::List shared;
  if (lists.size() > 0) {
    ctc::CheckHotwordsShape(lists[0].shape());
    shared = ctc::ParseHotwords(ElementsOf<tf::String, std::string>(lists[0]));
  }
  if (lists.size() < 2) return ctc::BatchHotwords(decoder, std::move(shared));
  ctc::CheckItemHotwordsShape(lists[1].shape());
  std::vector<ctc::BatchHotwords::List> by_item(lists[1].dim(0));
  const int64_t width = lists[1].dim(1);
  const tf::String* row = lists[1].flat<tf::String>().data();
  for (ctc::BatchHotwords::List& list : by_item) {
    list = ctc::ParseHotwords(std::vector<std::string>(row, row + width));
    row += width;
  }
  return ctc::BatchHotwords(decoder, std::move(shared), std::move(by_item));
}

// `shape` has an element for each of `results`.
void WriteResults(tf::Context& context, const tf::Shape& shape,
                  const std::vector<ctc::Hypothesis>& results,
                  std::string_view warning) {
  const int64_t rows = results.size();
  int64_t label_count = 0, word_count = 0;
  for (const ctc::Hypothesis& result : results) {
    label_count += result.tokens.size();
    word_count += result.words->size();
  }
  int output = 0;
  const auto next = [&](const tf::Shape& sizes) {
    return context.allocate_output(output++, sizes);
  };
  const auto text = next(shape).flat<tf::String>();
  const auto score = next(shape).flat<float>();
  int32_t* label = next({label_count}).flat<int32_t>().data();
  const auto label_splits = next({rows + 1}).flat<int64_t>();
  tf::String* word_text = next({word_count}).flat<tf::String>().data();
  int32_t* start = next({word_count}).flat<int32_t>().data();
  int32_t* end = next({word_count}).flat<int32_t>().data();
  float* confidence = next({word_count}).flat<float>().data();
  const auto word_splits = next({rows + 1}).flat<int64_t>();
  next({}).scalar<tf::String>() = warning;

  label_splits[0] = word_splits[0] = 0;
  for (int64_t row = 0; row < rows; ++row) {
    const ctc::Hypothesis& hypothesis = results[row];
    const std::vector<ctc::Word>& words = *hypothesis.words;
    text[row] = hypothesis.text;
    score[row] = hypothesis.score;
    label_splits[row + 1] = label_splits[row] + hypothesis.tokens.size();
    word_splits[row + 1] = word_splits[row] + words.size();
    for (const ctc::Token& token : hypothesis.tokens) *label++ = token.label;
    for (const ctc::Word& word : words) {
      *word_text++ = word.text;
      *start++ = word.start;
      *end++ = word.end;
      *confidence++ = word.confidence;
    }
  }
}

OccasionalLog hotwords_log, results_log;

template <bool kIsTopK>
class DecodeOp : public CoreKernel {
 public:
  explicit DecodeOp(tf::Construction& node) {
    if (const auto nbest = node.attr<int64_t>("nbest")) nbest_ = nbest;
  }

 private:
  void Run(tf::Context& context) const override {
    const SharedDecoder hosted = DecoderOf(context);
    const ctc::Decoder& decoder = *hosted->decoder();
    const ctc::BatchHotwords hotwords = HotwordsOf(context, decoder);
    const tf::Tensor emissions = context.input(1);
    ctc::EmissionsBatch batch = BatchOf(emissions);
    if (kIsTopK) {
      batch.top_classes =
          TopClassesOf(emissions, context.input(context.num_inputs() - 1));
    }
    const ctc::BatchCall call(decoder, batch, LengthsOf(context), hotwords,
                              nbest_);
    const std::vector<ctc::Hypothesis> results = call.DecodeAll(
        [&](const auto& worker) {
          runtime::OnThreads(context, call.items(), worker);
        },
        runtime::StopWhenCancelled(context));

    std::string warning = hotwords.warning();
    hotwords_log.Warn(warning);
    if (*call.warning()) {
      results_log.Warn(call.warning());
      warning += Concat(warning.empty() ? "" : "; ", call.warning());
    }
    tf::Shape shape = {call.items()};
    if (nbest_) shape.push_back(*nbest_);
    WriteResults(context, shape, results, warning);
  }

  std::optional<int64_t> nbest_;
};

TFAL_REGISTER_KERNEL("CTCDecoderHandle", DecoderHandleOp);
TFAL_REGISTER_KERNEL("CTCDecoderLoad", LoadOp);
TFAL_REGISTER_KERNEL("CTCDecoderSerialize", SerializeOp);
TFAL_REGISTER_KERNEL("CTCDecoderDecode", DecodeOp<false>);
TFAL_REGISTER_KERNEL("CTCDecoderDecodeTopK", DecodeOp<true>);

}  // namespace
}  // namespace tfal
