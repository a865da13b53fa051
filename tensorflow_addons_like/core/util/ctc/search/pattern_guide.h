#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PATTERN_GUIDE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PATTERN_GUIDE_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/frames/scanned_frame.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/pattern/pattern_tables.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/search/candidates.h"
#include "tensorflow_addons_like/core/util/ctc/search/context_arena.h"
#include "tensorflow_addons_like/core/util/ctc/search/entry.h"
#include "tensorflow_addons_like/core/util/ctc/search/stamped_table.h"

namespace tfal::ctc {

// Selects labels and prunes hypotheses under a pattern, where ranks alone
// mislead. Under [A-Z][0-9], with a letter that was hardly seen, "" leads "A"
// by far, but it has yet to pay for a letter. So a label competes only within
// its group, and a hypothesis only within its state of the pattern.
class PatternGuide {
 public:
  struct Limits {
    uint32_t width;
    double margin;           // Within a state; infinite if it is off.
    int64_t selection_size;  // These two hold within a group.
    float selection_margin;
    // No hypothesis stays whose best alignment is under this score.
    double floor;
    // Whether the scorer is flat, and only the best text is asked for.
    bool wants_few;
  };

  // The most hypotheses that Prune leaves. Those that trail need room besides.
  static uint32_t Capacity(uint32_t width) { return 2 * width + 64; }

  // `scorer` has a pattern, and must outlive the guide's use.
  void Begin(const Scorer& scorer, const Limits& limits);

  // Returns the frame with only the labels that this beam should try. It lasts
  // until the next call.
  ScannedFrame Select(const ScannedFrame& frame, const Entry* beam,
                      uint32_t size, const ContextArena& contexts);
  // Calls `visit` with each place in that beam after which the label may come.
  template <typename Visit>
  void ForEachParent(int32_t label, Visit visit) const {
    for (int32_t i = first_parents_[label]; i >= 0; i = parents_[i].next) {
      visit(parents_[i].place);
    }
  }

  // Makes the candidates that lose impossible. Returns whether any is left.
  bool Prune(Candidates& candidates, const ContextArena& contexts);

 private:
  struct Group {
    int32_t first_parent = -1;
    int32_t selected = 0;
    float best_logit = 0;
  };
  struct Parent {
    uint32_t place;
    int32_t next;  // With the same group, or -1.
  };
  struct Rival {
    // In the order in which they stay if there is no room for all.
    enum Standing : uint8_t { kSafe, kLeadsDistance, kLeadsState, kFollows };

    uint32_t place;  // Among the candidates.
    PatternTables::State state;
    double rank;
    Standing standing;
    double merit;  // Within its standing.
  };

  void PruneWithinStates(Candidates& candidates);
  void KeepFewOfEachState(Candidates& candidates);
  void ForgetDropped(const Candidates& candidates);
  void CutToCapacity(Candidates& candidates);
  // Leaves in `leaders_`, for each rival, the best one with the same key.
  template <typename KeyOf>
  void FindLeaders(KeyOf key_of);

  const Scorer* scorer_ = nullptr;
  const PatternTables* tables_ = nullptr;
  Limits limits_ = {};

  // These last for one frame.
  std::vector<Group> groups_;
  std::vector<uint32_t> allowed_groups_;
  std::vector<Parent> parents_;
  std::vector<int32_t> first_parents_;  // By selected label.
  std::vector<uint8_t> is_last_label_;
  std::vector<int32_t> labels_;
  std::vector<float> logits_;
  std::vector<Rival> rivals_;
  std::vector<uint32_t> leaders_;
  std::vector<uint32_t> deputies_;
  StampedTable table_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_PATTERN_GUIDE_H_
