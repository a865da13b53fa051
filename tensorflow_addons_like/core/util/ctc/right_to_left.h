// Decodes frames that run from left to right across right-to-left text. They
// are put into the order of reading, so the search and all that it scores see
// the text in logical order, and know nothing of direction.
//
// That order depends on what the frames show, which only the search can tell.
// So the best labels give a first order, close rivals give a few more, and a
// result counts only if it is read in the order in which it was found.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_RIGHT_TO_LEFT_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_RIGHT_TO_LEFT_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/frame_order.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tensorflow_addons_like/core/util/ctc/frames/frame_scanner.h"

namespace tfal::ctc {

// A copy of frames, as a TopK, so that a class can be left out of it without
// the others becoming likelier.
struct FrameCopy {
  int64_t k = 0;
  std::vector<float> log_probabilities;
  std::vector<int32_t> classes;

  Emissions View() const;
};

// One input.
class RightToLeft {
 public:
  // It gives at least one result, best first.
  using Search = std::function<std::vector<Hypothesis>(const Emissions&)>;
  // Which labels a copy keeps.
  enum class Keep {
    kAll,
    kNoReversedRuns,  // Where frames go backwards, no new digit or Latin.
    kSameOrder,       // Only rivals of the same kind as the order's labels.
  };
  struct Found {
    // Best first, with true frames and any warning. A text may come twice.
    std::vector<Hypothesis> results;
    // The copy for a lattice that has the best one as a path.
    std::optional<FrameOrder> order;
    Keep keep = Keep::kNoReversedRuns;
  };

  // `labels` and `rules` must outlive it. Throws InvalidArgument for a bad
  // input.
  RightToLeft(const Labels& labels, const VisualOrder& rules,
              const Emissions& emissions, InputType input_type,
              LabelSelection selection, const Heartbeat& heartbeat);

  Found Decode(const Search& search) const;
  // For a caller that knows the text, and need only try it in each.
  std::vector<FrameOrder> LikelyOrders() const;
  FrameCopy Arrange(const FrameOrder& order, Keep keep) const;

 private:
  // Labels of another kind that frames may show. A blank removes a label.
  struct Doubt {
    float cost;
    std::vector<Token> rivals;
  };
  class Trials;

  void AddFrame(const Emissions& emissions, const Frame& frame);
  void AddDoubtsAboutWords();
  Shown With(const Doubt& doubt, Shown shown) const;
  bool Keeps(const FrameOrder& order, Keep keep, int32_t frame,
             int32_t label) const;

  const Labels& labels_;
  const VisualOrder& rules_;
  int32_t frames_ = 0;
  FrameCopy input_;
  Shown likeliest_;
  std::vector<Doubt> doubts_;  // The closest first.
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_RIGHT_TO_LEFT_H_
