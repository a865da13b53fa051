#include "tensorflow_addons_like/core/util/ctc/scoring/readings.h"

namespace tfal::ctc {

Readings::Readings(const Labels& labels, bool fold_case) {
  readings_.reserve(labels.size());
  for (int label = 0; label < labels.size(); ++label) {
    const std::string& text = labels.spelling(label);
    const std::string key = fold_case ? labels.case_map().Fold(text) : text;
    Reading& reading = readings_.emplace_back(Reading{label, text, {}, {}});
    std::vector<Stroke>& strokes = reading.strokes;
    for (const char byte : key) {
      const Stroke::Kind kind = byte == ' ' && labels.has_boundary()
                                    ? Stroke::kSpace
                                    : Stroke::kLetters;
      if (strokes.empty() || strokes.back().kind != kind) {
        strokes.push_back({kind, ""});
      }
      strokes.back().key += byte;
    }
    if (!labels.has_boundary()) {
      strokes.push_back({Stroke::kSpace, ""});
    } else if (text.size() == 1 && key.size() == 1 && key != " ") {
      reading.letter = Letter{label, text[0], key[0]};
    }
  }
}

}  // namespace tfal::ctc
