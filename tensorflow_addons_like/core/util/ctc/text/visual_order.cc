#include "tensorflow_addons_like/core/util/ctc/text/visual_order.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {
namespace {

constexpr std::u32string_view kMirrorPairs = U"()[]{}<>«»‹›≤≥";
constexpr size_t kBrackets = 6;  // The first of them.

// A vowel sign stands to the left of its letter, where a number may end. So it
// counts as a letter of its script.
BidiClass ClassOfCharacter(char32_t code) {
  const BidiClass own = BidiClassOf(code);
  if (own != BidiClass::kMark || code < 0x590 || code > 0x8ff) return own;
  return code < 0x600 ? BidiClass::kRightToLeft : BidiClass::kArabicLetter;
}

}  // namespace

VisualOrder::VisualOrder(const Labels& labels) : depths_(labels.size()) {
  if (labels.has_bytes()) {
    throw InvalidArgument(
        "direction is \"rtl\", which needs labels of whole characters, but "
        "some of these are bytes");
  }
  std::map<size_t, int32_t> paired;  // By their place in kMirrorPairs.
  for (int32_t label = 0; label < labels.size(); ++label) {
    const std::u32string codes = DecodeUtf8(labels.spelling(label));
    BidiClass strongest = BidiClass::kMark;
    for (const char32_t code : codes) {
      strongest = std::min(strongest, ClassOfCharacter(code));
    }
    // The letters of <unk> say nothing about what it stands for.
    if (labels.IsSpecial(label) && codes.size() > 1)
      strongest = BidiClass::kNeutral;
    classes_.push_back(strongest);
    mirrored_.push_back(label);
    const size_t at =
        codes.size() == 1 ? kMirrorPairs.find(codes[0]) : codes.npos;
    if (at != codes.npos) paired.emplace(at, label);
    if (at < kBrackets) depths_[label] = at % 2 == 0 ? 1 : -1;
  }
  for (const auto& [at, label] : paired) {
    if (paired.count(at ^ 1)) mirrored_[label] = paired[at ^ 1];
  }
}

// Marks the labels that are read from left to right. The names of rules are
// those of Unicode's Standard Annex 9.
class VisualOrder::Marker {
 public:
  Marker(const VisualOrder& order, const std::vector<int32_t>& line)
      : order_(order), line_(line), marks_(line.size()) {}

  std::vector<bool> Mark(Ambiguous ambiguous) && {
    const std::vector<bool> stops = FindStops();
    // The last letter that was read, and the last before the stretch.
    BidiClass letter = BidiClass::kRightToLeft, after = letter;
    size_t end = line_.size();
    for (size_t at = end; at-- > 0;) {
      if (order_.IsRightToLeft(line_[at]) || Is(at, BidiClass::kLeftToRight))
        letter = order_.ClassOf(line_[at]);
      if (!stops[at]) continue;
      MarkStretch(at + 1, end, after, ambiguous);
      end = at;
      after = letter;
      if (Is(at, BidiClass::kArabicDigit)) MarkDigit(at, BidiClass::kSeparator);
    }
    if (end == line_.size() && ambiguous == Ambiguous::kAsShown) {
      Set(0, end);  // Nothing in it is written from the right (P2).
    } else {
      MarkStretch(0, end, after, ambiguous);
    }
    for (size_t at = 1; at < line_.size(); ++at) {
      if (Is(at, BidiClass::kMark)) marks_[at] = marks_[at - 1];  // W1.
    }
    return std::move(marks_);
  }

 private:
  bool Is(size_t at, BidiClass wanted) const {
    return at < line_.size() && order_.ClassOf(line_[at]) == wanted;
  }
  int Depth(size_t at) const { return order_.depths_[line_[at]]; }
  void Set(size_t begin, size_t end) {
    std::fill(marks_.begin() + begin, marks_.begin() + end, true);
  }

  // What ends a Latin phrase: a right-to-left letter, an Arabic-Indic digit,
  // and each pair of brackets around one (N0).
  std::vector<bool> FindStops() const {
    std::vector<bool> stops(line_.size());
    std::vector<size_t> open;
    size_t latest = 0;
    for (size_t at = 0; at < line_.size(); ++at) {
      if (order_.IsRightToLeft(line_[at]) || Is(at, BidiClass::kArabicDigit)) {
        stops[latest = at] = true;
      } else if (Depth(at) > 0) {
        open.push_back(at);
      } else if (Depth(at) < 0 && !open.empty()) {
        stops[open.back()] = stops[at] = latest > open.back();
        open.pop_back();
      }
    }
    return stops;
  }

  // With a single separator after it, if a like digit follows (W4).
  void MarkDigit(size_t at, BidiClass separator) {
    const bool goes_on =
        Is(at + 1, separator) && Is(at + 2, order_.ClassOf(line_[at]));
    Set(at, at + 1 + goes_on);
  }

  // After an Arabic letter, "-" and "%" are no part of a number (W2, W5).
  void MarkNumbers(size_t begin, size_t end, bool after_arabic) {
    for (size_t at = begin; at < end; ++at) {
      if (!Is(at, BidiClass::kDigit)) continue;
      MarkDigit(at, BidiClass::kSeparator);
      if (after_arabic) continue;
      MarkDigit(at, BidiClass::kSign);
      for (size_t i = at - 1; Is(i, BidiClass::kUnit); --i) marks_[i] = true;
      for (size_t i = at + 1; Is(i, BidiClass::kUnit); ++i) marks_[i] = true;
    }
  }

  // It lies between stops. Brackets around its first Latin letter have no Latin
  // before them, so they are read from the right (N0).
  void MarkStretch(size_t begin, size_t end, BidiClass after,
                   Ambiguous ambiguous) {
    while (const auto inside = FirstLatinInBrackets(begin, end)) {
      MarkPhrase(begin, inside->begin, BidiClass::kLeftToRight, ambiguous);
      MarkPhrase(inside->begin, inside->end, after, ambiguous);
      begin = inside->end;
    }
    MarkPhrase(begin, end, after, ambiguous);
  }

  std::optional<ForwardRun> FirstLatinInBrackets(size_t begin,
                                                 size_t end) const {
    std::vector<size_t> open;
    size_t at = begin;
    for (; at < end && !Is(at, BidiClass::kLeftToRight); ++at) {
      if (Depth(at) > 0) open.push_back(at);
      if (Depth(at) < 0 && !open.empty()) open.pop_back();
    }
    for (int depth = 1; !open.empty() && at < end; ++at) {
      if ((depth += Depth(at)) == 0) return ForwardRun{open.back() + 1, at};
    }
    return std::nullopt;
  }

  // A Latin phrase takes in its numbers and what stands between (N1). After a
  // Latin letter, digits count as Latin (W7).
  void MarkPhrase(size_t begin, size_t end, BidiClass after,
                  Ambiguous ambiguous) {
    const auto is_latin = [&](size_t at) {
      return Is(at, BidiClass::kLeftToRight) ||
             (after == BidiClass::kLeftToRight && Is(at, BidiClass::kDigit));
    };
    const bool after_arabic = after == BidiClass::kArabicLetter;
    size_t last = end;
    while (last > begin && !is_latin(last - 1)) --last;
    if (last == begin) return MarkNumbers(begin, end, after_arabic);
    size_t reach = last;
    if (ambiguous == Ambiguous::kAsShown && !IsQuoted(begin, last))
      while (reach < end && !FacesLeft(reach)) ++reach;
    while (reach < end && !Is(reach, BidiClass::kSpace)) ++reach;
    MarkNumbers(begin, reach, /*after_arabic=*/false);
    marks_[last - 1] = true;
    ForwardRun run = {begin, reach};
    while (!marks_[run.begin] && !Is(run.begin, BidiClass::kLeftToRight))
      ++run.begin;
    while (!marks_[run.end - 1]) --run.end;
    CloseBrackets(begin, end, run);
    Set(run.begin, run.end);
    MarkNumbers(reach, end, after_arabic);
  }

  // The next two show that a number was read before the Latin on its left.
  // Read after it, `25, ab` would be `ab ,25`, and `25 "ab"` would be `ab"
  // 25"`.
  bool FacesLeft(size_t at) const {
    return Is(at, BidiClass::kSpace) && Is(at + 1, BidiClass::kSeparator) &&
           Is(at + 2, BidiClass::kDigit);
  }
  bool IsQuoted(size_t begin, size_t end) const {
    while (begin < end && !order_.IsLeftToRight(line_[begin])) ++begin;
    return Is(end, BidiClass::kNeutral) && begin > 0 &&
           line_[begin - 1] == line_[end];
  }

  // "f(x" takes in the ")" beside it (N0).
  void CloseBrackets(size_t begin, size_t end, ForwardRun& run) const {
    int depth = 0, lowest = 0;
    for (size_t at = run.begin; at < run.end; ++at) {
      lowest = std::min(lowest, depth += Depth(at));
    }
    for (size_t at = run.end; at < end && depth > lowest; ++at) {
      depth += Depth(at);
      if (Depth(at) < 0) run.end = at + 1;
    }
    for (size_t at = run.begin; at > begin && lowest < 0; --at) {
      lowest += Depth(at - 1);
      if (Depth(at - 1) > 0) run.begin = at - 1;
    }
  }

  const VisualOrder& order_;
  const std::vector<int32_t>& line_;
  std::vector<bool> marks_;
};

std::vector<ForwardRun> VisualOrder::Runs(const std::vector<int32_t>& line,
                                          Ambiguous ambiguous) const {
  const std::vector<bool> marks = Marker(*this, line).Mark(ambiguous);
  std::vector<ForwardRun> runs;
  for (size_t at = 0; at < line.size(); ++at) {
    if (!marks[at]) continue;
    if (at == 0 || !marks[at - 1]) runs.push_back({at, at});
    ++runs.back().end;
  }
  return runs;
}

}  // namespace tfal::ctc
