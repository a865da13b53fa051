// What the search does between frames, to bound its memory and make its past
// final, and after the last frame.

#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/search/prefix_search.h"

namespace tfal::ctc {
namespace {

// Adds a label sequence to `segmentations`, which have a `best_score` and a
// `total`. Of those with one key the best stays, with the mass of all.
template <typename Spelling>
void AddSpelling(Spelling spelling, uint64_t key, StampedTable& keys,
                 std::vector<Spelling>& segmentations) {
  const size_t at = keys.FindOrAdd(key, segmentations.size());
  if (at == segmentations.size()) return segmentations.push_back(spelling);
  Spelling& kept = segmentations[at];
  if (spelling.best_score > kept.best_score) std::swap(spelling, kept);
  kept.total = LogAdder::Get()(kept.total, spelling.total);
}

}  // namespace

const Entry& PrefixSearch::Leader() const {
  return *std::max_element(
      beam_.begin(), beam_.begin() + size_,
      [](const Entry& a, const Entry& b) { return a.rank < b.rank; });
}

// Drops every alignment that differs from the leader's before the horizon.
void PrefixSearch::Settle() {
  if (frame_ <= pruning_.horizon ||
      !(pruning_.always_settles || candidates_.has_overflowed())) {
    return;
  }
  const std::vector<TraceId>& past =
      traces_.CutBefore(frame_ - pruning_.horizon);
  const TraceId leading_past = past[LeadingEnd(Leader()).trace];
  std::vector<Entry> dropped;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < size_; ++i) {
    Entry entry = beam_[i];
    const auto strays = [&](const Alignments& end) {
      return end.sum != kImpossible && past[end.trace] != leading_past;
    };
    const bool loses_mass = strays(entry.on_blank) || strays(entry.on_label);
    if (strays(entry.on_blank)) entry.on_blank = kNoAlignments;
    if (strays(entry.on_label)) entry.on_label = kNoAlignments;
    if (loses_mass) Retotal(entry);
    if (entry.rank == kImpossible) {
      if (recorder_) dropped.push_back(beam_[i]);
      continue;
    }
    tree_[entry.node].payload = kept;
    beam_[kept++] = entry;
  }
  size_ = kept;
  leading_rank_ = Leader().rank;
  if (recorder_) {
    recorder_->AddDropped(dropped, RecordedBeam());
    recorder_->BeforeRenaming(RecordedBeam());
  }
  Commit();
  if (recorder_) recorder_->AfterRenaming(RecordedBeam());
}

bool PrefixSearch::Commit() {
  traces_.Commit([this](const auto& keep) {
    for (uint32_t i = 0; i < size_; ++i) {
      for (Alignments* end : {&beam_[i].on_blank, &beam_[i].on_label}) {
        if (end->sum == kImpossible) {
          *end = kNoAlignments;
        } else {
          keep(end->trace);
        }
      }
    }
  });
  return !committed().empty() && committed().back().end == settled_frames();
}

bool PrefixSearch::Flush(Pacer&) {
  const bool ends_word = scorer_->traits().pause_ends_word;
  // One for each segmentation of a text, with the mass of all its spellings.
  struct Ended : Entry {
    double best_score;
  };
  std::vector<Ended> ended;
  keys_.Reset(size_);
  for (uint32_t i = 0; i < size_; ++i) {
    Entry entry = beam_[i];
    if (scorer_->End(ContextOf(entry)).bias == kImpossible) continue;
    if (ends_word) entry.context = contexts_.EndWord(*scorer_, entry.context);
    const Context& context = ContextOf(entry);
    AddSpelling({entry, entry.leading().best + context.bias},
                MixHash(context.text_hash, context.cuts_hash), keys_, ended);
  }
  if (ended.empty()) return false;
  for (Entry& entry : ended) entry.rank = entry.total + ContextOf(entry).bias;
  Entry& kept = beam_[0] = *std::max_element(
      ended.begin(), ended.end(),
      [](const Entry& a, const Entry& b) { return a.rank < b.rank; });
  // A label that is still sounding may go on, and must not be written twice.
  all_on_blank_ = &kept.leading() == &kept.on_blank;
  const Alignments all = kept.all();
  kept.on_blank = all_on_blank_ ? all : kNoAlignments;
  kept.on_label = all_on_blank_ ? kNoAlignments : all;
  if (all_on_blank_ && ends_word) {
    kept.last_move = scorer_->labels().label_before_text();
  }
  tree_.Reset(kept.last_move, 0);
  kept.node = tree_.kRoot;
  size_ = 1;
  leading_rank_ = kept.rank;
  CompactContexts(/*keeps_candidates=*/false);
  Commit();
  return true;
}

std::vector<Token> PrefixSearch::LeadingTokens(size_t first) {
  // With the token before, which the rest may continue.
  const size_t before = first > 0;
  std::vector<Token> tokens(committed().begin() + first - before,
                            committed().end());
  AppendLeadingTokens(tokens);
  tokens.erase(tokens.begin(), tokens.begin() + before);
  return tokens;
}

std::vector<Hypothesis> PrefixSearch::Results(int64_t count) {
  // All the label sequences of one segmentation of a text.
  struct Ending {
    TextScores scores;  // Of the one that scores best,
    TraceId trace;      // and its alignment.
    double best_score;
    double total;

    double score() const { return total + scores.bias; }
  };
  std::vector<Ending> endings;
  endings.reserve(size_);
  keys_.Reset(size_);
  for (uint32_t i = 0; i < size_; ++i) {
    const Entry& entry = beam_[i];
    const TextScores scores = scorer_->End(ContextOf(entry));
    if (scores.bias == kImpossible) continue;
    AddSpelling(
        {scores, entry.leading().trace,
         entry.leading().best + scores.pronunciation_score + scores.bias,
         entry.total + scores.pronunciation_score},
        MixHash(scores.text_hash, scores.cuts_hash), keys_, endings);
  }
  if (has_failed_ || endings.empty()) {
    Hypothesis nothing;
    nothing.score = nothing.acoustic_score = kImpossible;
    return {nothing};
  }
  const auto better = [](const Ending& a, const Ending& b) {
    return a.score() > b.score();
  };
  if (count == 1) {
    std::swap(endings[0],
              *std::min_element(endings.begin(), endings.end(), better));
  } else {
    std::stable_sort(endings.begin(), endings.end(), better);
  }
  for (size_t i = 0; recorder_ && i < endings.size(); ++i) {
    recorder_->AddEnding(
        endings[i].trace, endings[i].scores.text_hash,
        endings[i].total - endings[i].scores.pronunciation_score + offset_,
        endings[i].score());
  }

  const Labels& labels = scorer_->labels();
  std::vector<Hypothesis> results;
  // A text comes again for each segmentation, and for other malformed bytes.
  const bool may_repeat =
      !scorer_->traits().writes_words &&
      (labels.has_bytes() || scorer_->traits().has_segmentations);
  std::unordered_set<std::string> seen;
  for (const Ending& ending : endings) {
    Hypothesis result;
    result.tokens = committed();
    traces_.AppendTo(ending.trace, result.tokens);
    ExtendDraft(labels, result.tokens, result.text);
    result.text = FinishDraft(labels, std::move(result.text));
    if (count > 1 && may_repeat && !seen.insert(result.text).second) continue;
    if (result.text.empty() && ending.total < 0) {
      result.discards = {{0, static_cast<float>(ending.total)}};
    }
    result.acoustic_score = ending.total + offset_;
    // A merge may have paired the context with another spelling's alignment.
    result.lm_score = scorer_->traits().bias_hides_lm_score
                          ? ScoreWithModel(result.tokens)
                          : ending.scores.lm_score;
    result.unknown_score = ending.scores.unknown_score;
    result.hotword_score = ending.scores.hotword_score;
    result.score = ending.score() + offset_;
    results.push_back(std::move(result));
    if (static_cast<int64_t>(results.size()) == count) break;
  }
  return results;
}

double PrefixSearch::ScoreWithModel(const std::vector<Token>& tokens) const {
  ContextArena arena;
  ContextId context = arena.Reset(*scorer_);
  for (const Token& token : tokens) {
    context = arena.Extend(*scorer_, token.label, &context, 1);
    arena.Compact(1, [&context](const auto& keep) { keep(context); });
  }
  return scorer_->End(arena[context]).lm_score;
}

}  // namespace tfal::ctc
