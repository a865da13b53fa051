// With a bigram model, "a red c" and "the red c" have one recombination key:
// they get the same scores from here on, so only the better is needed. But
// which that is shows only once both have gathered their mass. A label may be
// spread over frames, and a text may have other spellings that are still to
// come in. So the loser is dropped only when it has no hope.

#include <algorithm>
#include <cassert>
#include <string>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/search/prefix_search.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"

namespace tfal::ctc {
namespace {

// A candidate that is not its key's champion is found under this key.
uint64_t SegmentationKey(const Context& context) {
  return MixHash(context.recombination_key, context.text_hash) +
         context.cuts_hash + 1;
}

}  // namespace

// Enters a prefix of the beam. The champion has the best rank among alignments
// that end in the label, as all of a new child's do.
void PrefixSearch::EnlistRepeat(uint32_t place) {
  const uint64_t key = RivalKey(ContextOf(candidates_[place]));
  uint32_t& champion = keys_.FindOrAdd(key, place);
  if (champion == place) return;
  if (RankOnLabel(candidates_[place]) > RankOnLabel(candidates_[champion])) {
    std::swap(champion, place);
  }
  Entry& loser = candidates_[place];
  if (!IsSameSegmentation(candidates_[champion], loser) &&
      Outranks(candidates_[champion], loser)) {
    if (recorder_) RecordRival(loser);
    candidates_.Drop(place);
  } else {
    keys_.FindOrAdd(SegmentationKey(ContextOf(loser)), place);
  }
}

// Returns whether the new child at `place` stays there as a candidate.
bool PrefixSearch::Recombine(uint32_t& champion, uint32_t place) {
  const Entry& child = candidates_[place];
  Entry& rival = candidates_[champion];
  if (IsSameSegmentation(rival, child)) {
    Absorb(champion, child);
    return false;
  }
  if (Outranks(rival, child)) {
    if (recorder_) RecordRival(child);
    return false;
  }
  const uint32_t twin = keys_.Find(SegmentationKey(ContextOf(child)), place);
  if (twin != place && IsSameSegmentation(candidates_[twin], child)) {
    Absorb(twin, child);
    return false;
  }
  if (Outranks(child, rival)) {
    if (recorder_) RecordRival(rival);
    rival = child;
    candidates_.Improve(champion);
    return false;
  }
  if (RankOnLabel(child) > RankOnLabel(rival)) std::swap(champion, place);
  keys_.FindOrAdd(SegmentationKey(ContextOf(candidates_[place])), place);
  return true;
}

// Alignments that end in the label and in a blank go on differently, so
// the winner must lead in both, unless the loser is far behind.
inline bool PrefixSearch::Outranks(const Entry& winner,
                                   const Entry& loser) const {
  assert(winner.last_label() == loser.last_label() &&
         scorer_->HaveOneKey(ContextOf(winner), ContextOf(loser)));
  if (winner.rank < loser.rank || RankOnLabel(winner) < RankOnLabel(loser)) {
    return false;
  }
  return loser.rank < candidates_.best_rank() - hope_ ||
         (RankOnBlank(winner) >= RankOnBlank(loser) &&
          !MayGather(loser, winner));
}

// Mass reaches a prefix from its ancestors in the beam. That is no gain on the
// winner as long as the two have had the same labels, and so the same inflow.
inline bool PrefixSearch::MayGather(const Entry& loser,
                                    const Entry& winner) const {
  NodeId own = ParentOf(loser), other = ParentOf(winner);
  while (own != other) {
    if (own == kNoNode || other == kNoNode) return true;
    if (beam_[std::min(tree_[own].payload, size_ - 1)].node != own)
      return false;
    if (LabelOf(tree_[own].label) != LabelOf(tree_[other].label)) return true;
    own = tree_[own].parent;
    other = tree_[other].parent;
  }
  return false;  // They are two segmentations of the same labels.
}

bool PrefixSearch::IsSameSegmentation(const Entry& a, const Entry& b) const {
  return ContextOf(a).text_hash == ContextOf(b).text_hash &&
         ContextOf(a).cuts_hash == ContextOf(b).cuts_hash;
}

// Whether the two write one text since they parted. It checks the hashes.
bool PrefixSearch::SpellAlike(const Entry& a, const Entry& b) const {
  const Labels& labels = scorer_->labels();
  const auto unlisted = [&](const Entry& entry) {
    return entry.node < 0
               ? std::pair(~entry.node, labels.spelling(entry.last_label()))
               : std::pair(entry.node, std::string());
  };
  auto one = unlisted(a), other = unlisted(b);
  while (one.first != other.first) {
    // A child has a higher number than its parent.
    auto& [node, text] = one.first > other.first ? one : other;
    text.insert(0, labels.spelling(LabelOf(tree_[node].label)));
    node = tree_[node].parent;
  }
  return !labels.joiner().empty() ||
         CollapseSpaces(one.second) == CollapseSpaces(other.second);
}

// Sums two spellings of one text, under the labels of the better.
void PrefixSearch::Absorb(uint32_t place, Entry other) {
  Entry& entry = candidates_[place];
  assert(scorer_->HaveOneKey(ContextOf(entry), ContextOf(other)) &&
         (scorer_->traits().writes_words || SpellAlike(entry, other)));
  if (other.rank > entry.rank) std::swap(entry, other);
  // Other labels for the text may earn another bias, say from a label model.
  // Their mass still counts, but their alignments must not stand for `entry`.
  if (ContextOf(other).bias != ContextOf(entry).bias) {
    for (Alignments Entry::* end : {&Entry::on_blank, &Entry::on_label}) {
      (other.*end).best = kImpossible;
      if ((entry.*end).sum == kImpossible) other.*end = kNoAlignments;
    }
  }
  entry.on_blank = Union(entry.on_blank, other.on_blank, log_add_);
  entry.on_label = Union(entry.on_label, other.on_label, log_add_);
  Retotal(entry);
  candidates_.Improve(place);
}

void PrefixSearch::RecordRival(const Entry& rival) {
  if (rival.total != kImpossible) recorder_->NoteRival(rival, ContextOf(rival));
}

}  // namespace tfal::ctc
