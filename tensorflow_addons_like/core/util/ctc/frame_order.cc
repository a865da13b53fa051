#include "tensorflow_addons_like/core/util/ctc/frame_order.h"

#include <algorithm>
#include <cstdlib>

namespace tfal::ctc {

template <typename Visit>
void FrameOrder::Read(const Shown& line, Visit visit) const {
  std::vector<int32_t> labels;
  for (const Token& token : line) labels.push_back(token.label);
  std::vector<ForwardRun> runs = rules_->Runs(labels, ambiguous_);
  for (size_t end = line.size(); end > 0;) {
    const bool is_forward = !runs.empty() && runs.back().end == end;
    const size_t begin = is_forward ? runs.back().begin : end - 1;
    visit(begin, std::exchange(end, begin), is_forward);
    if (is_forward) runs.pop_back();
  }
}

FrameOrder::FrameOrder(const VisualOrder& rules, Ambiguous ambiguous,
                       Shown shown, int32_t frames)
    : rules_(&rules),
      ambiguous_(ambiguous),
      places_(frames),
      nearest_(frames),
      is_forward_(frames) {
  Show(std::move(shown));
  const auto add = [&](int32_t first, int32_t end, bool is_forward) {
    for (int32_t i = 0; i < end - first; ++i) {
      const int32_t frame = is_forward ? first + i : end - 1 - i;
      places_[frame] = frames_.size();
      is_forward_[frame] = is_forward;
      frames_.push_back(frame);
    }
  };
  if (shown_.empty()) add(0, frames, false);
  Read(shown_, [&](size_t begin, size_t end, bool is_forward) {
    add(EdgeBefore(begin), EdgeBefore(end), is_forward);
  });
}

// A token takes half of each gap beside it along, as it may be faint there. The
// odd frame goes to the left one, to part two like labels that now meet.
int32_t FrameOrder::EdgeBefore(size_t token) const {
  if (token == 0) return 0;
  if (token == shown_.size()) return nearest_.size();
  const int32_t start = shown_[token].start;
  return start - (start - shown_[token - 1].end) / 2;
}

void FrameOrder::Show(Shown shown) {
  shown_ = std::move(shown);
  for (size_t at = 0; at < shown_.size(); ++at) {
    std::fill(nearest_.begin() + EdgeBefore(at),
              nearest_.begin() + EdgeBefore(at + 1), at);
  }
}

bool FrameOrder::Suits(const Shown& other) const {
  bool suits = true;
  int32_t place = -1;
  Read(other, [&](size_t begin, size_t end, bool is_forward) {
    for (size_t at = begin; at < end; ++at) {
      const int32_t label = other[at].label, frame = other[at].start;
      suits &= std::exchange(place, places_[frame]) < places_[frame];
      suits &=
          rules_->Mirrored(label) == label || IsForward(frame) == is_forward;
    }
  });
  return suits;
}

// A token that lasts across a jump in the order keeps its frames before that.
Token FrameOrder::InFrames(Token token) const {
  int32_t last = token.start;
  while (last + 1 < token.end &&
         std::abs(frames_[last + 1] - frames_[last]) == 1) {
    ++last;
  }
  token.end = std::max(frames_[token.start], frames_[last]) + 1;
  token.start = std::min(frames_[token.start], frames_[last]);
  return token;
}

Shown FrameOrder::ShownBy(const std::vector<Token>& tokens) const {
  Shown shown;
  for (Token rest : tokens) {
    // A token that lasts across a jump is shown on both sides of it.
    while (rest.start < rest.end) {
      Token& shape = shown.emplace_back(InFrames(rest));
      if (!IsForward(shape.start)) shape.label = rules_->Mirrored(shape.label);
      rest.start += shape.end - shape.start;
    }
  }
  std::sort(shown.begin(), shown.end(),
            [](const Token& a, const Token& b) { return a.start < b.start; });
  return shown;
}

void FrameOrder::Restore(Hypothesis& result) const {
  std::vector<Token>& tokens = result.tokens;
  for (Word& word : *result.words) {
    const int32_t start = word.start, end = word.end;
    word.start = frames_.size();
    word.end = 0;
    auto token = std::partition_point(
        tokens.begin(), tokens.end(),
        [start](const Token& other) { return other.end <= start; });
    for (; token != tokens.end() && token->start < end; ++token) {
      const Token own = InFrames(*token);
      word.start = std::min(word.start, own.start);
      word.end = std::max(word.end, own.end);
    }
  }
  for (Token& token : tokens) token = InFrames(token);
  for (Discard& discard : result.discards) {
    if (!frames_.empty()) discard.frame = frames_[discard.frame];
  }
}

}  // namespace tfal::ctc
