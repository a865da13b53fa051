#include "tensorflow_addons_like/core/util/lm/estimate/write_arpa.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/lm/arpa/arpa_writer.h"
#include "tensorflow_addons_like/core/util/lm/estimate/record_sort.h"
#include "tensorflow_addons_like/core/util/lm/ngram/slot_layout.h"
#include "tensorflow_addons_like/core/util/lm/ngram/vocabulary.h"

namespace tfal::lm {
namespace {

// The values are the bits of a log probability and of a back-off. These lie far
// apart in the tree, so each has its own record, and sorting joins the two.
RecordShape ShapeFor(int length) { return {length, 2}; }

void AddRecords(const Estimate::Context& context, int length,
                RecordSorter& sorter) {
  const auto append = [&](float log_probability, float backoff) {
    uint32_t* const record = sorter.Append();
    std::reverse_copy(context.reversed_words,
                      context.reversed_words + context.length, record);
    record[length] = BitsOf(log_probability);
    record[length + 1] = BitsOf(backoff);
    return record;
  };
  if (context.length == length) {
    append(0, Log10(context.backoff));
  } else if (context.length == length - 1) {
    for (const Estimate::Arc& arc : context.arcs) {
      append(Log10(arc.probability), 0)[length - 1] = arc.word;
    }
  }
}

std::vector<Spool> SortNgrams(const Estimate& estimate, int length,
                              const Workers& workers) {
  const size_t shard_count = estimate.shards().size();
  const size_t parts = std::max<size_t>(shard_count, 1);
  const auto store = std::make_shared<Store>(estimate.workspace());
  std::vector<std::vector<Spool>> runs(parts);
  RunStage(workers, Concat("Sorting ", length, "-grams"),
           estimate.CountUpTo(length + 1), parts, [&](size_t i, Pacer& pacer) {
             RecordSorter sorter(ShapeFor(length), store,
                                 estimate.workspace()->share() / parts,
                                 2 * estimate.counts()[length - 1]);
             const auto add = [&](const Estimate::Context& context) {
               AddRecords(context, length, sorter);
               return true;
             };
             if (i == 0) add(estimate.root());
             if (i < shard_count) estimate.Walk(i, length, pacer, add);
             runs[i] = sorter.Finish();
           });
  std::vector<Spool> all;
  for (std::vector<Spool>& part : runs) {
    std::move(part.begin(), part.end(), std::back_inserter(all));
  }
  return all;
}

// Writes one section. While one thread merges a batch of records, the others
// turn the batch before it into text.
void WriteNgrams(const Estimate& estimate, const Vocabulary& vocabulary,
                 int length, const std::function<void(std::string_view)>& sink,
                 const Workers& workers) {
  constexpr size_t kSlices = 8;
  constexpr size_t kNumberBytes = 24;
  const size_t slice_bytes = 8 * estimate.workspace()->block_bytes();
  const RecordShape shape = ShapeFor(length);
  const std::vector<Spool> runs = SortNgrams(estimate, length, workers);
  RecordMerger merger(shape, runs);
  const auto merge = [&](std::vector<uint32_t>& slice) {
    slice.clear();
    Record record;
    for (size_t bytes = 0; bytes < slice_bytes && merger.Next(record);) {
      slice.insert(slice.end(), &record[0], &record[0] + shape.size());
      bytes += kNumberBytes;
      for (int k = 0; k < length; ++k)
        bytes += vocabulary.Spelling(record[k]).size();
    }
  };
  const auto format = [&](const std::vector<uint32_t>& slice,
                          std::string text) {
    text.clear();
    for (size_t at = 0; at < slice.size(); at += shape.size()) {
      const uint32_t* record = &slice[at];
      AppendArpaLine(
          vocabulary, length,
          {record, FloatOf(record[length]), FloatOf(record[length + 1])}, text);
    }
    return text;
  };

  const std::string stage = Concat("Writing ", length, "-grams");
  std::vector<std::vector<uint32_t>> batch(kSlices), next_batch(kSlices);
  std::vector<std::string> texts(kSlices);
  double written = 0;
  do {
    RunStage(workers, stage, 0, 1 + kSlices, [&](size_t item, Pacer&) {
      if (item == 0) {
        std::for_each(next_batch.begin(), next_batch.end(), merge);
      } else {
        texts[item - 1] = format(batch[item - 1], std::move(texts[item - 1]));
      }
    });
    for (size_t i = 0; i < kSlices; ++i) {
      sink(texts[i]);
      written += batch[i].size() / shape.size();
    }
    if (workers.report && written > 0) {
      workers.report(stage, written / estimate.counts()[length - 1]);
    }
    batch.swap(next_batch);
  } while (!batch[0].empty());
}

}  // namespace

void WriteArpa(const Estimate& estimate,
               const std::function<void(std::string_view)>& sink,
               const Workers& workers) {
  const Vocabulary vocabulary(
      SectionReader(estimate.words(), "the model", kWordsTag));
  sink(ArpaHeader(estimate.counts()));
  for (int length = 1; length <= estimate.order(); ++length) {
    sink(ArpaHeading(length));
    WriteNgrams(estimate, vocabulary, length, sink, workers);
  }
  sink(kArpaEnd);
}

}  // namespace tfal::lm
