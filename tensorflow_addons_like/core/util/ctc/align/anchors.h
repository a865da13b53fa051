// A rough alignment of a long text: the stretches in which the frames' best
// labels spell it letter for letter.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_ANCHORS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_ANCHORS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/base/heartbeat.h"

namespace tfal::ctc {

// Bytes without spaces or ASCII capitals, each with the frame or the position
// that it came from.
struct Letters {
  static constexpr char kUnknown = '\xff';  // No text has it.

  std::string bytes;
  std::vector<int32_t> places;

  void Add(char byte, int32_t place) {
    if (byte == ' ') return;
    bytes.push_back(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
    places.push_back(place);
  }
  int32_t size() const { return bytes.size(); }
};

// `size` letters that are equal from these two offsets on.
struct Anchor {
  int32_t heard;
  int32_t written;
  int32_t size;
};

// Noise alone seldom makes one side of a stretch this many letters longer.
inline constexpr int32_t kMaxDrift = 48;

// In order on both sides, with no overlap, and too long to be there by chance.
// The whole of both sides decides, so a text that repeats itself is no trouble.
std::vector<Anchor> FindAnchors(const Letters& heard, const Letters& written,
                                const Heartbeat& heartbeat);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_ALIGN_ANCHORS_H_
