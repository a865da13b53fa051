#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_HOPE_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_HOPE_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tfal::ctc {

// How far behind the best candidate a prefix may be, and still hope to overtake
// a rival with mass that it has yet to gather. Doubt usually comes in short
// spells, which get all the room that the beam has. Where it lasts, rivals
// would only keep the beam full, so hope fades.
class Hope {
 public:
  explicit Hope(uint32_t beam_width)
      : crowd_(beam_width / 4),
        // A full beam of equals has this share of the mass each.
        most_(std::max(std::log(beam_width), kLeast)),
        least_(std::max(most_ - kMostFaded, kLeast)) {}

  void Reset() { margin_ = most_; }
  // Call it after each frame that was searched.
  void NoteBeamSize(uint32_t size) {
    margin_ =
        std::clamp(margin_ + (size > crowd_ ? -kStep : kStep), least_, most_);
  }
  double margin() const { return margin_; }

 private:
  // In nats.
  static constexpr double kLeast = 1.25;
  static constexpr double kMostFaded = 2.25;
  static constexpr double kStep = 0.05;

  const uint32_t crowd_;
  const double most_;
  const double least_;
  double margin_ = 0;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SEARCH_HOPE_H_
