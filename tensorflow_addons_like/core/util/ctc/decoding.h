#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DECODING_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DECODING_H_

#include <cstdint>
#include <memory>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/search/prefix_search.h"
#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

namespace tfal::ctc {

struct SearchOptions {
  int64_t beam_width = 1;
  // Drops what is this far under the best hypothesis; negative is off.
  double beam_margin = -1;
  LabelSelection selection;
  InputType input_type = InputType::kAuto;
};

// One input's way from emissions, through the frame pass, into the search.
// Nothing that it decides depends on where the chunks end.
class Decoding {
 public:
  enum class Goal { kBest, kNbest };

  // `labels` must outlive the decoding.
  Decoding(const Labels& labels, const SearchOptions& options);

  // Starts on a new input, in the memory of the last.
  void Begin(std::shared_ptr<const Scorer> scorer, Goal goal);
  // Throws InvalidArgument if Advance would, and changes nothing.
  void Check(const Emissions& chunk, const Heartbeat& heartbeat);
  // After an exception, the decoding may only be destroyed.
  void Advance(const Emissions& chunk, const Heartbeat& heartbeat);

  // Empty unless the input may have been misread.
  const char* InputWarning() const;

  PrefixSearch& search() { return search_; }

 private:
  void CheckShape(const Emissions& chunk) const;

  const Labels& labels_;
  const SearchOptions options_;
  std::shared_ptr<const Scorer> scorer_;
  FrameScanner scanner_;
  PrefixSearch search_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_DECODING_H_
