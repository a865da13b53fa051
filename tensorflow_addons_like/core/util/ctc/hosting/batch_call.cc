#include "tensorflow_addons_like/core/util/ctc/hosting/batch_call.h"

#include <new>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/base/work_queue.h"
#include "tensorflow_addons_like/core/util/ctc/frames/padding.h"

namespace tfal::ctc {

BatchHotwords::BatchHotwords(const Decoder& decoder, List shared,
                             std::optional<std::vector<List>> by_item)
    : shared_(decoder.CompileHotwords(std::move(shared))) {
  if (shared_) warning_ = shared_->warning();
  if (!by_item) return;
  by_item_.emplace();
  int64_t warned = 0;
  for (List& list : *by_item) {
    const auto own = decoder.CompileHotwords(std::move(list), shared_);
    if (own != shared_ && !own->warning().empty() && warned++ == 0) {
      warning_ += Concat(warning_.empty() ? "" : "; ", "item ",
                         by_item_->size(), ": ", own->warning());
    }
    by_item_->push_back(own);
  }
  if (warned > 1) warning_ += Concat(", and so for ", warned, " items in all");
}

void BatchHotwords::CheckCount(int64_t items) const {
  if (by_item_ && static_cast<int64_t>(by_item_->size()) != items) {
    throw InvalidArgument(Concat("item_hotwords has ", by_item_->size(),
                                 " lists, but the batch has ", items,
                                 " items"));
  }
}

BatchCall::BatchCall(const Decoder& decoder, Items items,
                     std::optional<std::vector<int64_t>> lengths,
                     BatchHotwords hotwords, std::optional<int64_t> nbest,
                     Lists lists)
    : decoder_(decoder),
      items_(std::move(items)),
      lengths_(std::move(lengths)),
      hotwords_(std::move(hotwords)),
      nbest_(nbest),
      lists_(lists) {
  if (lengths_) CheckLengthCount(lengths_->size(), this->items());
  hotwords_.CheckCount(this->items());
  const auto* padded = std::get_if<EmissionsBatch>(&items_);
  if (padded && !padded->top_classes) {
    decoder.labels().CheckClasses(padded->classes, padded->frames);
  }
  Decoder::CheckNbest(results_per_item());
  // Past this there could only be more filling.
  if (lists == Lists::kFilled && results_per_item() > kMaxBeamWidth) {
    throw InvalidArgument(Concat("the n-best size is ", results_per_item(),
                                 ", past the limit of ", kMaxBeamWidth));
  }
}

int64_t BatchCall::items() const {
  const auto* padded = std::get_if<EmissionsBatch>(&items_);
  return padded ? padded->items
                : std::get<std::vector<Emissions>>(items_).size();
}

Emissions BatchCall::EmissionsOf(int64_t item) const {
  if (const auto* padded = std::get_if<EmissionsBatch>(&items_)) {
    return padded->Item(
        item, lengths_ ? (*lengths_)[item]
                       : UnpaddedLength(padded->Item(item, padded->frames)));
  }
  const Emissions& whole = std::get<std::vector<Emissions>>(items_)[item];
  return whole.AsItem(item, lengths_ ? (*lengths_)[item] : whole.frames);
}

std::vector<Hypothesis> BatchCall::Decode(int64_t item,
                                          const Heartbeat& heartbeat) const {
  const Emissions emissions = EmissionsOf(item);
  std::vector<Hypothesis> results;
  if (!nbest_) {
    results.push_back(
        decoder_.Decode(emissions, hotwords_.Of(item), heartbeat));
  } else {
    results =
        decoder_.DecodeNbest(emissions, *nbest_, hotwords_.Of(item), heartbeat);
  }
  if (*results[0].warning) warning_ = results[0].warning;
  if (nbest_ && lists_ == Lists::kFilled) {
    Hypothesis filler;
    filler.score = kImpossible;
    results.resize(*nbest_, filler);
  }
  return results;
}

std::vector<Hypothesis> BatchCall::DecodeAll(const Threads& threads,
                                             const Heartbeat& heartbeat) const {
  std::vector<Hypothesis> all;
  // A batch of no frames takes no memory, however many items it has.
  if (size_t(items()) > all.max_size() / results_per_item()) {
    throw std::bad_alloc();
  }
  all.resize(items() * results_per_item());
  WorkQueue queue(items());
  threads([&] {
    queue.Drain([&](int64_t item) {
      Hypothesis* place = &all[item * results_per_item()];
      for (Hypothesis& result : Decode(item, heartbeat)) {
        result.words = WordsOf(decoder_.labels(), result);
        *place++ = std::move(result);
      }
    });
  });
  queue.RethrowFailure();
  return all;
}

}  // namespace tfal::ctc
