// What the search does between frames, to bound its memory and make its past
// final, and after the last frame.

#include <algorithm>
#include <cmath>
#include <string>
#include <unordered_set>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/search/prefix_search.h"

namespace tfal::ctc {
namespace {

constexpr int64_t kMinNodesToCompact = 2048;

double ScoreWithModel(const Scorer& scorer, const std::vector<Token>& tokens) {
  Context context = scorer.Start();
  for (const Token& token : tokens) {
    context = scorer.Extend(context, scorer.Spell(token.label));
  }
  return scorer.End(context).lm_score;
}

}  // namespace

// The best entry that can end. The lifeline sees to it that there is one.
const PrefixSearch::Entry& PrefixSearch::Leader() const {
  const Entry* leader = nullptr;
  for (uint32_t i = 0; i < size_; ++i) {
    if ((!leader || beam_[i].rank > leader->rank) &&
        scorer_.CanEnd(ContextOf(beam_[i]))) {
      leader = &beam_[i];
    }
  }
  return *leader;
}

// Drops every alignment that differs from the leader's before frame `cut`.
void PrefixSearch::Settle(int32_t cut) {
  const std::vector<TraceId>& past = traces_.CutBefore(cut);
  const TraceId leading_past = past[Leader().leading_part().trace];
  uint32_t kept = 0;
  for (uint32_t i = 0; i < size_; ++i) {
    Entry entry = beam_[i];
    for (Part* part : {&entry.on_blank, &entry.on_label}) {
      if (part->sum != kImpossible && past[part->trace] != leading_past) {
        *part = kNoPart;
        Retotal(entry);
      }
    }
    if (entry.total != kImpossible) beam_[kept++] = entry;
  }
  size_ = kept;
  NotePlaces();
  Commit();
}

bool PrefixSearch::Commit() {
  live_traces_.clear();
  for (uint32_t i = 0; i < size_; ++i) {
    for (Part* part : {&beam_[i].on_blank, &beam_[i].on_label}) {
      if (part->sum == kImpossible) {
        *part = kNoPart;
      } else {
        live_traces_.push_back(&part->trace);
      }
    }
  }
  traces_.Commit(live_traces_);
  return !committed().empty() &&
         committed().back().end == traces_.FirstOpenFrame(frame_);
}

void PrefixSearch::CompactTree() {
  if (tree_.size() > 1) {
    std::vector<NodeId> nodes(size_);
    for (uint32_t i = 0; i < size_; ++i) nodes[i] = beam_[i].node;
    tree_.Compact(nodes.data(), size_, /*keep_trunk=*/false);
    for (uint32_t i = 0; i < size_; ++i) beam_[i].node = nodes[i];
  }
  compact_at_ = kMinNodesToCompact + int64_t{4} * tree_.size();
}

void PrefixSearch::NotePlaces() {
  for (uint32_t i = 0; i < size_; ++i) tree_[beam_[i].node].payload = i;
}

std::vector<Token> PrefixSearch::LeadingTokens(size_t first) {
  const Entry& best = *std::max_element(
      beam_.begin(), beam_.begin() + size_,
      [](const Entry& a, const Entry& b) { return a.rank < b.rank; });
  std::vector<Token> tokens(committed().begin() + first, committed().end());
  traces_.AppendTo(best.leading_part().trace, tokens);
  return tokens;
}

std::vector<Hypothesis> PrefixSearch::Results(int64_t count) {
  // All the label sequences of one text.
  struct Ending {
    Context context;  // Of the one that scores best,
    TraceId trace;    // and its alignment.
    double best_score;
    double total;

    double score() const { return total + context.bias; }
  };
  std::vector<Ending> endings;
  endings.reserve(size_);
  SizeTable(size_);
  ClearTable();
  for (uint32_t i = 0; i < size_; ++i) {
    const Entry& entry = beam_[i];
    const Context context = scorer_.End(ContextOf(entry));
    if (context.bias == kImpossible) continue;
    const Part& part = entry.leading_part();
    Ending ending = {context, part.trace, part.best + context.bias,
                     entry.total};
    const size_t at = FindOrAdd(context.text_hash, endings.size());
    if (at == endings.size()) {
      endings.push_back(ending);
      continue;
    }
    if (ending.best_score > endings[at].best_score)
      std::swap(ending, endings[at]);
    endings[at].total = log_add_(endings[at].total, ending.total);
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

  const Labels& labels = scorer_.labels();
  std::vector<Hypothesis> results;
  // Different malformed bytes are repaired to the same text.
  std::unordered_set<std::string> repaired;
  for (const Ending& ending : endings) {
    Hypothesis result;
    result.tokens = committed();
    traces_.AppendTo(ending.trace, result.tokens);
    ExtendDraft(labels, result.tokens, result.text);
    result.text = FinishDraft(labels, std::move(result.text));
    if (labels.has_bytes() && !repaired.insert(result.text).second) continue;
    result.acoustic_score = ending.total + offset_;
    // A merge may have paired the context with another spelling's alignment.
    result.lm_score = scorer_.bias_hides_lm_score()
                          ? ScoreWithModel(scorer_, result.tokens)
                          : ending.context.lm_score;
    result.hotword_score = ending.context.hotword_score;
    result.score = ending.score() + offset_;
    results.push_back(std::move(result));
    if (static_cast<int64_t>(results.size()) == count) break;
  }
  return results;
}

bool PrefixSearch::IsLarge() const {
  return beam_.size() > 1 << 12 || tree_.capacity() > 1 << 16 ||
         frame_ > 1 << 18;
}

}  // namespace tfal::ctc
