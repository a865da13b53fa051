#include "tensorflow_addons_like/core/util/ctc/align/comparison.h"

#include <algorithm>

namespace tfal::ctc {
namespace {

// The share of the shorter side that anchors must cover to be believed.
constexpr double kMinAnchored = 0.1;
// A choice may be said this many times longer or shorter than its first
// alternative: "one thousand nine hundred and ten" or "nineteen ten".
constexpr int32_t kChoiceSpread = 3;
// In bytes. The pronunciations of a word seldom need more.
constexpr int32_t kLongChoice = 32;

bool IsFarLonger(int64_t size, int64_t other) {
  return size - other > std::max<int64_t>(kMaxDrift, other);
}

}  // namespace

Comparison::Comparison(const Keys& keys, const Script& script,
                       const ScriptLayout& layout, const Survey& survey,
                       const Heartbeat& heartbeat)
    : end_{survey.frames(), static_cast<int32_t>(script.bytes.size())} {
  for (int32_t time = 0; time < survey.frames(); ++time) {
    const int32_t best = survey.BestLabel(time);
    if (time > 0 && best == survey.BestLabel(time - 1)) continue;
    for (const char byte : keys.OfLabel(best)) heard_.Add(byte, time);
  }
  // The first alternative of a choice stands for all. A number has so many
  // others that it would match in the wrong places, so it only takes up room.
  int32_t number_end = 0;
  for (int32_t at = 0; at < end_.position; at = layout.After(at + 1)) {
    const char byte = script.bytes[at];
    if (byte == Script::kOpen) {
      const int32_t end = layout.After(layout.NextMark(at));
      if (end - at > kLongChoice) number_end = std::max(number_end, end);
      continue;
    }
    written_.Add(at < number_end && byte != ' ' ? Letters::kUnknown : byte, at);
    in_choices_.resize(written_.size() + 1,
                       in_choices_.back() + layout.IsInChoice(at));
  }
  stretches_ = {whole()};
  for (const Anchor& anchor : FindAnchors(heard_, written_, heartbeat)) {
    stretches_.back().heard_end = anchor.heard;
    stretches_.back().written_end = anchor.written;
    stretches_.push_back({anchor.heard + anchor.size, heard_.size(),
                          anchor.written + anchor.size, written_.size()});
  }
}

bool Comparison::IsBelieved() const {
  int64_t anchored = written_.size();
  for (const Stretch& stretch : stretches_) anchored -= stretch.written();
  return anchored >= kMaxDrift &&
         anchored >= kMinAnchored * std::min(heard_.size(), written_.size());
}

bool Comparison::IsUnspoken(const Stretch& stretch) const {
  const int32_t unsure = InChoices(stretch);
  return IsFarLonger(stretch.written() - unsure + unsure / kChoiceSpread,
                     stretch.heard());
}

bool Comparison::IsUnwritten(const Stretch& stretch) const {
  const int32_t unsure = InChoices(stretch);
  return IsFarLonger(stretch.heard(),
                     stretch.written() - unsure + unsure * kChoiceSpread);
}

Comparison::Place Comparison::At(int32_t heard, int32_t written) const {
  return {heard < heard_.size() ? heard_.places[heard] : end_.frame,
          written < written_.size() ? written_.places[written] : end_.position};
}

Comparison::Place Comparison::Before(const Stretch& stretch) const {
  return {stretch.heard_begin ? heard_.places[stretch.heard_begin - 1] + 1 : 0,
          stretch.written_begin ? written_.places[stretch.written_begin - 1] + 1
                                : 0};
}

}  // namespace tfal::ctc
