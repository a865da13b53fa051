#include "tensorflow_addons_like/core/util/ctc/text/discards.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace tfal::ctc {
namespace {

// These bound the memory. A label that is not kept has probability 0.
constexpr int kMostLabels = 8;
constexpr float kLeastLogProbability = -7;
// A model often misses a faint sign, but seldom sees a clear one that is not
// there. So a discard costs its probability, times its odds against the best
// class to this power. One of 0.1 then ranks with an invented label of 0.0001.
constexpr float kOddsPower = 3;
constexpr int32_t kWithheld = -1;  // As a label.
constexpr float kNever = -std::numeric_limits<float>::infinity();

}  // namespace

void BestClasses::Clear() {
  frames_ = 0;
  classes_.clear();
}

void BestClasses::AddFrame(const ScannedFrame& frame, float withheld) {
  const int32_t time = frames_++;
  const size_t first = classes_.size();
  for (int i = 0; i < std::min(frame.count, kMostLabels); ++i) {
    if (frame.Score(frame.selected[i]) < kLeastLogProbability) break;
    classes_.push_back(
        {time, frame.labels[i], frame.LogProbability(frame.selected[i])});
  }
  if (withheld > 0) classes_.push_back({time, kWithheld, std::log(withheld)});
  if (classes_.size() == first) return;
  classes_.push_back(
      {time, labels_->blank(), frame.LogProbability(frame.blank_logit)});
}

bool BestClasses::Writes(const Token& token) const {
  return labels_->spelling(token.label)
             .find_first_not_of(labels_->has_boundary() ? " " : "") !=
         std::string::npos;
}

std::vector<Discard> BestClasses::Discards(const std::vector<Token>& tokens,
                                           int32_t begin, int32_t end) const {
  std::vector<Discard> discards;
  end = std::min(end, frames_);
  auto next = std::partition_point(
      classes_.begin(), classes_.end(),
      [=](const Class& kept) { return kept.frame < begin; });
  Discard likeliest = {};  // Of the last stretch, at its plain probability.
  // Goes on to frame `to`, with the alignment on `label`.
  const auto follow = [&](int32_t label, int32_t to) {
    likeliest = {begin, kNever};
    for (to = std::min(to, end); begin < to; ++begin) {
      // Without classes, the frame is blank.
      float best = kNever, own = kNever;
      if (next == classes_.end() || next->frame != begin) {
        best = 0;
        if (label == labels_->blank()) continue;
      }
      for (; next != classes_.end() && next->frame == begin; ++next) {
        best = std::max(best, next->log_probability);
        if (next->label == label) own = next->log_probability;
      }
      if (own >= best) continue;
      const float cost = own + kOddsPower * (own - best);
      if (own >= likeliest.log_probability) {
        likeliest = {begin, own};
      }
      discards.push_back({begin, cost});
    }
  };
  auto token =
      std::partition_point(tokens.begin(), tokens.end(),
                           [=](const Token& own) { return own.end <= begin; });
  for (; token != tokens.end() && token->start < end; ++token) {
    follow(labels_->blank(), token->start);
    const int32_t start = begin;
    const size_t before = discards.size();
    follow(token->label, token->end);
    if (begin == start || discards.size() - before != size_t(begin - start)) {
      continue;
    }
    // The label is nowhere the best, so it was invented, in its likeliest
    // frame. Unless it is a space, its word has counted that already.
    const auto own = discards.begin() + before + (likeliest.frame - start);
    *own = likeliest;
    if (Writes(*token)) discards.erase(own);
  }
  follow(labels_->blank(), end);
  return discards;
}

// A word's frames reach to its neighbours. Where a space parts two words, what
// lies on one side of it is not beside the word on the other.
std::vector<Discard> BestClasses::Discount(const std::vector<Token>& tokens,
                                           Word& word, int32_t end) const {
  const auto from = [&](int32_t frame) {
    return std::partition_point(
        tokens.begin(), tokens.end(),
        [=](const Token& token) { return token.start < frame; });
  };
  int32_t begin = std::max(word.start - kReach, 0);
  const auto before = std::make_reverse_iterator(from(word.start));
  for (auto token = before; token != tokens.rend() && token->end > begin;
       ++token) {
    if (!Writes(*token)) continue;
    begin = token == before ? token->end : token[-1].start;
    break;
  }
  end = std::min<int64_t>(end, int64_t{word.end} + kReach);
  const auto after = from(word.end);
  for (auto token = after; token != tokens.end() && token->start < end;
       ++token) {
    if (!Writes(*token)) continue;
    end = token == after ? token->start : token[-1].end;
    break;
  }
  std::vector<Discard> discards = Discards(tokens, begin, end);
  for (const Discard& discard : discards) {
    word.confidence *= std::exp(discard.log_probability);
  }
  return discards;
}

}  // namespace tfal::ctc
