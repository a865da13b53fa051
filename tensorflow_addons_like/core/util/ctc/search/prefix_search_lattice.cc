// What the search tells a LatticeRecorder. Nothing here changes its course.

#include "tensorflow_addons_like/core/util/ctc/search/prefix_search.h"

namespace tfal::ctc {

void PrefixSearch::RecordRival(const Entry& rival) {
  if (rival.on_label.sum == kImpossible && rival.on_blank.sum == kImpossible) {
    return;
  }
  recorder_->NoteRival(rival, ContextOf(rival));
}

// Builds the children that a flat scorer's shortcut spares the search.
void PrefixSearch::RecordOutranked(Move move, double score, uint32_t parents,
                                   double floor, uint64_t spared_text) {
  for (uint32_t i = 0; i < parents; ++i) {
    const Entry& parent = beam_[parent_places_[i]];
    if (parent.RankBefore(LabelOf(move)) >= floor ||
        ContextOf(parent).text_hash == spared_text) {
      continue;
    }
    Entry child = {};
    child.on_blank = kNoAlignments;
    child.on_label = parent.Before(LabelOf(move)).Plus(score);
    child.last_move = move;
    child.context = contexts_.Extend(*scorer_, move, &parent.context, 1);
    RecordRival(child);
    contexts_.DropLast();
  }
}

}  // namespace tfal::ctc
