#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_POLICIES_GUIDED_SEARCH_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_POLICIES_GUIDED_SEARCH_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"
#include "tensorflow_addons_like/core/util/ctc/search/policies/lookahead.h"
#include "tensorflow_addons_like/core/util/ctc/search/prefix_search.h"

namespace tfal::ctc {

// The prefix search under a constraint.
//
// Under [A-Z][0-9], with a letter that was hardly seen, "" is far ahead of "A"
// only because it has yet to pay for a letter. So a prefix is ranked by its
// past plus the most that it can still earn. The leader then always has a child
// that ranks as high, and so the best allowed path is never lost, at any beam
// width.
class GuidedSearch final : public PrefixSearch {
 public:
  // `policy` and `labels` must outlive the search.
  GuidedSearch(const Policy& policy, const Labels& labels, uint32_t beam_width,
               LabelSelection selection);

  // The scorer must follow the policy's graph. A path that is more than
  // `label_margin` behind may be left out, as a label would be.
  void Begin(const Scorer& scorer, Pruning pruning, float label_margin,
             LatticeRecorder* recorder);
  // The search itself comes to the frame later. See Lookahead::Hold.
  void Advance(const HeldFrame& frame, bool logits_last, Pacer& pacer);
  // Searches the frames that are held. Only Results may follow.
  void Finish(Pacer& pacer);

  bool Flush(Pacer& pacer) override;
  bool IsLarge() const override {
    return PrefixSearch::IsLarge() || lookahead_.IsLarge();
  }
  const Lookahead& lookahead() const { return lookahead_; }

 private:
  bool SearchAll(Pacer& pacer);
  void SearchReady(int frames, Pacer& pacer);
  void Step(int slot, Pacer& pacer);
  ScannedFrame SelectUseful(int slot);
  void IndexUseful(int slot);
  void AddChildren(int32_t label, double score);

  // The better of the entry's cells with that label, or kNone.
  Layer::Index CellOf(const Entry& entry, int32_t label) const;
  double RankOf(const Entry& entry, const Alignments& end) const;
  double Rank(const Entry& entry) const override;
  const Alignments& LeadingEnd(const Entry& entry) const override;
  void AppendLeadingTokens(std::vector<Token>& tokens) override;

  const Policy& policy_;
  const int32_t blank_;
  Lookahead lookahead_;
  bool leads_on_label_ = false;  // The leader's LeadingEnd, between calls.

  // These last for one frame.
  const Layer* layer_ = nullptr;
  // By state and label. Under the complement of such a key, it also has each
  // state after which the label may usefully begin.
  StampedTable useful_cells_;
  std::vector<int32_t> selected_labels_;
  std::vector<float> selected_logits_;
  // By place in the beam.
  std::vector<Scorer::StatePair> states_;
  std::vector<int> ways_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_POLICIES_GUIDED_SEARCH_H_
