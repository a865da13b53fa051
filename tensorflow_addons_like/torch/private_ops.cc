// What the Python package needs besides tfal::ctc_decode: warnings, the
// lifetime of decoders, eager calls that give lists, and streams. No graph
// holds these ops, so they may change.

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/torch/ctc_calls.h"
#include "tensorflow_addons_like/torch/ctc_errors.h"
#include "tensorflow_addons_like/torch/ctc_padded.h"
#include "tensorflow_addons_like/torch/open_decoders.h"
#include "tensorflow_addons_like/torch/pickled.h"
#include "torch/csrc/stable/library.h"

namespace tfal::pytorch {
namespace {

// As a tensor, since PyTorch leaks a copy of each string that an op passes.
Tensor TensorOf(const std::string& text) {
  const Tensor tensor = Empty({std::ssize(text)}, aoti_torch_dtype_uint8());
  std::ranges::copy(text, static_cast<char*>(tensor.data_ptr()));
  return tensor;
}

// Python replaces it with a kernel that returns false if warnings are errors.
bool Warn(const Tensor& text) {
  WarnThroughPyTorch({static_cast<const char*>(text.const_data_ptr()),
                      static_cast<size_t>(text.numel())});
  return true;
}

void WarnThroughOp(const std::string& warning) {
  if (Dispatch<bool>("_tfal::warn", "", TensorOf(warning))[0]) return;
  throw std::runtime_error("UserWarning: " + warning);
}

void Open(const Tensor& state, bool warns) {
  CatchErrors([&] {
    const auto decoder = OpenDecoder(state, /*warns=*/false);
    if (warns) std::ranges::for_each(decoder->Warnings(), WarnOf);
  });
}

// Python replaces it with a kernel that does watch.
bool Watch(const Tensor&, int64_t) { return false; }

// As tfal::ctc_decode. Returns the scores, and the other fields pickled.
std::tuple<Tensor, Tensor> Decode(const Tensor& state, const Tensor& emissions,
                                  const std::optional<Tensor>& classes,
                                  const std::optional<Tensor>& lengths,
                                  const std::optional<Tensor>& hotwords,
                                  const std::optional<Tensor>& item_hotwords,
                                  std::optional<int64_t> nbest) {
  return CatchErrors([&] {
    const auto decoder = OpenDecoder(state);
    const auto all = DecodeBatch(
        *decoder, {emissions, classes}, lengths,
        {*decoder, HotwordsOf(hotwords), ItemHotwordsOf(item_hotwords)}, nbest,
        /*with_words=*/true);
    return std::tuple(PaddedField({all, ShapeOf(emissions), nbest}, "score"),
                      TensorOf(Pickled(all, nbest)));
  });
}

// Objects that Python holds by number.
template <typename Object>
class Numbered {
 public:
  int64_t Add(std::shared_ptr<Object> object) {
    const std::lock_guard lock(mutex_);
    objects_.emplace(++last_, std::move(object));
    return last_;
  }

  std::shared_ptr<Object> Get(int64_t number) {
    const std::lock_guard lock(mutex_);
    return objects_.at(number);
  }

  // The caller destroys it outside the lock, as freeing a tensor runs Python.
  auto Take(int64_t number) {
    const std::lock_guard lock(mutex_);
    return objects_.extract(number);
  }

 private:
  std::mutex mutex_;
  std::unordered_map<int64_t, std::shared_ptr<Object>> objects_;
  int64_t last_ = 0;
};

auto& streams = *new Numbered<TensorStream>;
auto& partials = *new Numbered<const ctc::Partial>;

int64_t OpenStream(const Tensor& state, const std::optional<Tensor>& hotwords,
                   std::optional<int64_t> flush_after) {
  return CatchErrors([&] {
    return streams.Add(std::make_shared<TensorStream>(
        OpenDecoder(state), HotwordsOf(hotwords), flush_after));
  });
}

// Without a chunk it flushes. Returns the partial, and its silent frames.
std::tuple<int64_t, int64_t> Feed(int64_t number,
                                  const std::optional<Tensor>& chunk,
                                  const std::optional<Tensor>& classes) {
  return CatchErrors([&] {
    const auto stream = streams.Get(number);
    const auto partial = std::make_shared<const ctc::Partial>(
        chunk ? stream->Feed({*chunk, classes}) : stream->Flush());
    return std::tuple(partials.Add(partial), int64_t{partial->silent_frames()});
  });
}

std::tuple<double, Tensor> Finish(int64_t stream) {
  return CatchErrors([&] {
    const ctc::Hypothesis result = streams.Get(stream)->Finish();
    return std::tuple(result.score, TensorOf(Pickled({&result, 1})));
  });
}

Tensor Text(int64_t number, bool only_stable) {
  return CatchErrors([&] {
    const auto partial = partials.Get(number);
    return TensorOf(only_stable ? partial->Stable() : partial->Text());
  });
}

// As the words of a result that has nothing else.
Tensor NewWords(int64_t partial) {
  return CatchErrors([&] {
    ctc::Hypothesis result;
    result.words = partials.Get(partial)->new_words();
    return TensorOf(Pickled({&result, 1}));
  });
}

void DropStream(int64_t stream) { streams.Take(stream); }
void DropPartial(int64_t partial) { partials.Take(partial); }

STABLE_TORCH_LIBRARY(_tfal, library) {
  library.def("open(Tensor decoder, bool warns) -> ()")
      .def("warn(Tensor text) -> bool")
      .def("watch(Tensor decoder, int ticket) -> bool")
      .def("forget(int ticket) -> ()")
      .def(
          "decode(Tensor decoder, Tensor emissions, Tensor? classes, "
          "Tensor? lengths, Tensor? hotwords, Tensor? item_hotwords, int? "
          "nbest) -> (Tensor, Tensor)")
      .def("stream(Tensor decoder, Tensor? hotwords, int? flush_after) -> int")
      .def("feed(int stream, Tensor? chunk, Tensor? classes) -> (int, int)")
      .def("finish(int stream) -> (float, Tensor)")
      .def("text(int partial, bool only_stable) -> Tensor")
      .def("new_words(int partial) -> Tensor")
      .def("drop_stream(int stream) -> ()")
      .def("drop_partial(int partial) -> ()");
}

STABLE_TORCH_LIBRARY_IMPL(_tfal, CompositeExplicitAutograd, library) {
  library.impl("open", TORCH_BOX(&Open))
      .impl("warn", TORCH_BOX(&Warn))
      .impl("watch", TORCH_BOX(&Watch))
      .impl("forget", TORCH_BOX(&ForgetDecoder))
      .impl("decode", TORCH_BOX(&Decode))
      .impl("stream", TORCH_BOX(&OpenStream))
      .impl("feed", TORCH_BOX(&Feed))
      .impl("finish", TORCH_BOX(&Finish))
      .impl("text", TORCH_BOX(&Text))
      .impl("new_words", TORCH_BOX(&NewWords))
      .impl("drop_stream", TORCH_BOX(&DropStream))
      .impl("drop_partial", TORCH_BOX(&DropPartial));
  show_warning = WarnThroughOp;
}

}  // namespace
}  // namespace tfal::pytorch
