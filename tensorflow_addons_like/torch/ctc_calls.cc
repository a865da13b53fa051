#include "tensorflow_addons_like/torch/ctc_calls.h"

#include <algorithm>
#include <functional>
#include <new>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"
#include "tensorflow_addons_like/torch/ctc_errors.h"
#include "tensorflow_addons_like/torch/ctc_top_k.h"
#include "torch/csrc/stable/ops.h"

namespace tfal::pytorch {
namespace {

// A search has no gradient, so its copies need no record.
class WithoutGradients {
 public:
  WithoutGradients() { aoti_torch_grad_mode_set_enabled(false); }
  ~WithoutGradients() { aoti_torch_grad_mode_set_enabled(was_enabled_); }

 private:
  const bool was_enabled_ = aoti_torch_grad_mode_is_enabled();
};

std::shared_ptr<const ctc::Hotwords> Compiled(
    const ctc::Decoder& decoder, std::vector<ctc::Hotword> hotwords) {
  auto compiled = decoder.CompileHotwords(std::move(hotwords));
  if (compiled) WarnOf(compiled->warning());
  return compiled;
}

ctc::BatchCall::Threads OnThreads(int64_t items) {
  return [items](const std::function<void()>& work) {
    torch::stable::parallel_for(
        0, std::min<int64_t>(torch::stable::get_num_threads(), items), 1,
        [&](int64_t, int64_t) { work(); });
  };
}

// The best of each item. Splitting it into words would take a tenth longer.
std::vector<ctc::Hypothesis> DecodeWithoutWords(const ctc::BatchCall& call) {
  std::vector<ctc::Hypothesis> results;
  if (size_t(call.items()) > results.max_size()) throw std::bad_alloc();
  results.resize(call.items());
  WorkQueue queue(call.items());
  OnThreads(call.items())([&] {
    queue.Drain(
        [&](int64_t item) { results[item] = std::move(call.Decode(item)[0]); });
  });
  queue.RethrowFailure();
  return results;
}

}  // namespace

std::vector<ctc::Hypothesis> DecodeBatch(const ctc::Decoder& decoder,
                                         const Input& emissions,
                                         const std::optional<Tensor>& lengths,
                                         const ctc::BatchHotwords& hotwords,
                                         std::optional<int64_t> nbest,
                                         bool with_words) {
  const WithoutGradients without_gradients;
  WarnOf(hotwords.warning());
  ctc::CheckBatchShape(ShapeOf(emissions.values));
  return WithSmallestCopy(
      decoder, emissions,
      [&] { return CommonInputType(decoder, emissions.values); },
      [&](const Input& input) {
        const Readable batch(input, "the batch");
        const ctc::BatchCall call(decoder, batch.AsBatch(), LengthsOf(lengths),
                                  hotwords, nbest);
        auto results = with_words || nbest
                           ? call.DecodeAll(OnThreads(call.items()))
                           : DecodeWithoutWords(call);
        WarnOf(call.warning());
        return results;
      });
}

TensorStream::TensorStream(std::shared_ptr<const ctc::Decoder> decoder,
                           std::vector<ctc::Hotword> hotwords,
                           std::optional<int64_t> flush_after)
    : stream_(decoder, Compiled(*decoder, std::move(hotwords)), flush_after) {}

ctc::Partial TensorStream::Feed(const Input& chunk) {
  const WithoutGradients without_gradients;
  const ctc::Decoder& decoder = stream_.decoder();
  ctc::CheckChunkShape(ShapeOf(chunk.values));
  ctc::Partial partial = WithSmallestCopy(
      decoder, chunk, [&] { return input_type_.load(); },
      [&](const Input& input) {
        return stream_.Feed(Readable(input, "the emissions").AsChunk());
      });
  if (!chunk.classes && chunk.values.numel() > 0 &&
      !has_begun_.exchange(true) && GainsByTopK(decoder, chunk)) {
    input_type_ = CommonInputType(decoder, chunk.values);
  }
  WarnOf(partial.warning());
  return partial;
}

ctc::Partial TensorStream::Flush() {
  ctc::Partial partial = stream_.Flush();
  WarnOf(partial.warning());
  return partial;
}

ctc::Hypothesis TensorStream::Finish() {
  ctc::Hypothesis result = stream_.Finish();
  result.words = ctc::WordsOf(stream_.decoder().labels(), result);
  WarnOf(result.warning);
  return result;
}

}  // namespace tfal::pytorch
