#include "tensorflow_addons_like/core/util/ctc/hosting/frame_rate.h"

#include <algorithm>
#include <string>

#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {
namespace {

constexpr double kWav2vec2FrameRate = 50;

// Not so the empty name, "<s>" or "[UNK]".
bool IsWritten(const std::u32string& name) {
  if (name.size() < 3) return !name.empty();
  const std::u32string ends = {name.front(), name.back()};
  return ends != U"<>" && ends != U"[]";
}

bool AreLetters(const Labels& labels) {
  const auto is_letter = [](char32_t code) {
    return KindOf(code) == CharacterKind::kLetter;
  };
  int written = 0, longer = 0;
  bool has_letter = false;
  for (const std::string& bytes : labels.names()) {
    const std::u32string name = DecodeUtf8(bytes);
    if (!IsWritten(name)) continue;
    ++written;
    longer += name.size() > 1;
    has_letter |= std::all_of(name.begin(), name.end(), is_letter);
  }
  // An alphabet may have a few digraphs. Most of ARPAbet's phones are such.
  return has_letter && 4 * longer < written;
}

}  // namespace

std::optional<double> FrameRateOf(const DecoderSpec& spec) {
  if (!spec.frame_rate && spec.labels->boundary() == "|" &&
      AreLetters(*spec.labels)) {
    return kWav2vec2FrameRate;
  }
  return spec.frame_rate;
}

}  // namespace tfal::ctc
