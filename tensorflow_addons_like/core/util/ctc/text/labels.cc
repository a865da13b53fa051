#include "tensorflow_addons_like/core/util/ctc/text/labels.h"

#include <algorithm>
#include <bitset>
#include <charconv>
#include <initializer_list>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"

namespace tfal::ctc {
namespace {

constexpr std::string_view kSentencePiece = "▁";
constexpr std::string_view kWordPiece = "##";
constexpr std::string_view kBytePair = "Ġ";
constexpr size_t kMaxJoinerBytes = 64;

bool StartsWith(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

// `specials` are in lower case.
bool IsOneOf(std::string_view name,
             std::initializer_list<std::string_view> specials) {
  return std::any_of(specials.begin(), specials.end(), [name](auto special) {
    return std::equal(
        name.begin(), name.end(), special.begin(), special.end(),
        [](uint8_t given, uint8_t lower) { return ToLower(given) == lower; });
  });
}

bool IsSilentMark(std::string_view name) {
  return IsOneOf(name, {"", "<blank>", "<blk>", "<pad>", "[pad]", "<s>", "</s>",
                        "<bos>", "<eos>", "<sos>", "<sos/eos>", "[cls]",
                        "[sep]", "<mask>", "[mask]"});
}

// The byte that a label such as <0xE4> stands for.
std::optional<char> BytePiece(std::string_view name) {
  if (name.size() != 6 || !IsOneOf(name.substr(0, 3), {"<0x"}) ||
      name[5] != '>') {
    return std::nullopt;
  }
  uint8_t byte = 0;
  if (std::from_chars(&name[3], &name[5], byte, 16).ptr != &name[5]) {
    return std::nullopt;
  }
  return static_cast<char>(byte);
}

// Byte-level BPE writes a printable byte as the Latin-1 character, and numbers
// the others from U+0100, which makes the space Ġ.
std::optional<std::string> DecodeByteLevel(std::string_view name) {
  std::string bytes;
  while (!name.empty()) {
    const char32_t code = TakeCharacter(name).code;
    if (code > 0x143) return std::nullopt;
    bytes.push_back(static_cast<char>(code < 0x100    ? code
                                      : code <= 0x120 ? code - 0x100
                                      : code < 0x143  ? code - 0x121 + 0x7f
                                                      : 0xad));
  }
  return bytes;
}

std::string MarkerToSpace(std::string_view name, std::string_view marker) {
  std::string spelling;
  for (size_t at; (at = name.find(marker)) != name.npos;) {
    spelling.append(name.substr(0, at)).push_back(' ');
    name.remove_prefix(at + marker.size());
  }
  return spelling.append(name);
}

}  // namespace

Labels::Labels(std::vector<std::string> names, std::optional<int64_t> blank,
               const std::optional<std::string>& boundary, std::string joiner)
    : names_(std::move(names)), joiner_(std::move(joiner)) {
  CheckClassCount(names_.size());
  for (size_t i = 0; i < names_.size(); ++i) {
    if (RepairUtf8(names_[i]) != names_[i]) {
      throw InvalidArgument(Concat("label ", i, " is not valid UTF-8"));
    }
  }
  if (RepairUtf8(joiner_) != joiner_ || joiner_.size() > kMaxJoinerBytes) {
    throw InvalidArgument(Concat("joiner must be valid UTF-8 of at most ",
                                 kMaxJoinerBytes, " bytes"));
  }
  blank_ = blank ? ResolveBlank(*blank, size()) : FindBlank();
  boundary_ = boundary == kAutoBoundary ? FindBoundary() : boundary;
  if (boundary_ && !HasPieces(*boundary_)) {
    separator_ = Find(*boundary_);
    if (separator_ == kNoSeparator) {
      throw InvalidArgument(Concat(
          "word_boundary is \"", RepairUtf8(*boundary_),
          "\", which is neither a label other than the blank, nor a marker (▁, "
          "## or Ġ) that the labels use"));
    }
  }
  SpellLabels();
  FindCases();
}

Labels Labels::OfWords(const std::vector<std::string>& words) {
  Labels labels;
  labels.boundary_ = kSentencePiece;
  labels.are_words_ = labels.has_pieces_ = true;
  labels.names_.emplace_back();
  labels.spellings_.emplace_back();
  for (const std::string& word : words) {
    std::string_view rest = word;
    labels.names_.push_back(word);
    labels.spellings_.push_back(
        IsUnspaced(TakeCharacter(rest).code) ? word : ' ' + word);
  }
  labels.FindCases();
  return labels;
}

int Labels::FindBlank() const {
  for (const std::string_view name : kBlankNames) {
    for (int label = 0; label < size(); ++label) {
      if (IsOneOf(names_[label], {name})) return label;
    }
  }
  throw InvalidArgument(
      "no label is the blank (\"\", <blank>, <blk>, <pad> or [pad]); give its "
      "index as `blank`, or add it if the labels leave it out");
}

int Labels::Find(std::string_view name) const {
  for (int label = 0; label < size(); ++label) {
    if (label != blank_ && names_[label] == name) return label;
  }
  return kNoSeparator;
}

// A marker that only stands alone is a separator or a letter.
bool Labels::HasPieces(std::string_view marker) const {
  if (marker != kSentencePiece && marker != kWordPiece && marker != kBytePair) {
    return false;
  }
  for (int label = 0; label < size(); ++label) {
    const std::string& name = names_[label];
    // Some SentencePiece models put the marker last.
    const bool marked = marker == kSentencePiece
                            ? name.find(marker) != name.npos
                            : StartsWith(name, marker);
    if (label != blank_ && marked && name != marker) return true;
  }
  return false;
}

std::optional<std::string> Labels::FindBoundary() const {
  for (const std::string_view marker :
       {kSentencePiece, kBytePair, kWordPiece}) {
    if (HasPieces(marker)) return std::string(marker);
  }
  for (const std::string_view name : {"▁", " ", "|", "<space>"}) {
    for (int label = 0; label < size(); ++label) {
      if (label != blank_ && IsOneOf(names_[label], {name}))
        return names_[label];
    }
  }
  return std::nullopt;
}

bool Labels::IsSpecial(int label) const {
  const std::string& name = names_[label];
  if (label == blank_ || name.empty()) return true;
  const bool bracketed = (name.front() == '<' && name.back() == '>') ||
                         (name.front() == '[' && name.back() == ']');
  return bracketed && name.size() > 2 && spellings_[label] != " ";
}

void Labels::SpellLabels() {
  const std::string marker =
      boundary_ && separator_ == kNoSeparator ? *boundary_ : "";
  bool byte_level = marker == kBytePair;
  for (int label = 0; label < size() && byte_level; ++label) {
    byte_level = label == blank_ || DecodeByteLevel(names_[label]);
  }
  spellings_.resize(size());
  for (int label = 0; label < size(); ++label) {
    const std::string& name = names_[label];
    std::string& spelling = spellings_[label];
    if (label == blank_) continue;
    if (separator_ != kNoSeparator && name == *boundary_) {
      spelling = " ";
    } else if (IsSilentMark(name)) {
      continue;
    } else if (const std::optional<char> byte = BytePiece(name)) {
      spelling = *byte;
    } else if (byte_level) {
      spelling = *DecodeByteLevel(name);
    } else if (marker == kWordPiece) {
      spelling = StartsWith(name, marker) && name != marker
                     ? name.substr(marker.size())
                     : " " + name;
    } else {
      spelling = marker.empty() ? name : MarkerToSpace(name, marker);
    }
    if (has_boundary() && !IsSpecial(label) &&
        spelling.find_first_not_of(' ') != spelling.npos) {
      has_pieces_ |= spelling.find(' ') != spelling.npos;
      break_follows_ |= spelling.back() == ' ';
    }
    has_bytes_ |= RepairUtf8(spelling) != spelling;
  }
}

void Labels::FindCases() {
  Cases cases, of_pieces;
  std::bitset<256> single_bytes;
  for (int label = 0; label < size(); ++label) {
    if (IsSpecial(label)) continue;
    const std::string& spelling = spellings_[label];
    if (spelling.size() == 1)
      single_bytes.set(static_cast<uint8_t>(spelling[0]));
    Cases& own = spelling.size() == 1 ? cases : of_pieces;
    own = CasesIn(spelling, own);
  }
  if (has_bytes_ && single_bytes['a'] && single_bytes['A'] &&
      of_pieces.upper != of_pieces.lower) {
    spare_cases_ = {of_pieces.lower, of_pieces.upper};
  } else {
    has_both_cases_ =
        (cases.upper || of_pieces.upper) && (cases.lower || of_pieces.lower);
  }
}

bool Labels::IsSpareLetter(int label) const {
  if (spellings_[label].size() != 1) return false;
  const auto [upper, lower] = CasesIn(spellings_[label]);
  return (upper && spare_cases_.upper) || (lower && spare_cases_.lower);
}

void Labels::CheckClasses(int64_t classes, int64_t frames) const {
  if (classes == size()) return;
  const char* const cause =
      classes == size() + 1   ? "the labels probably leave out the blank"
      : classes == size() - 1 ? "the labels probably hold an extra blank, "
                                "special token or empty line"
      : frames == size() ? "the axes look swapped: classes must come after time"
                         : "the labels may belong to another model";
  throw InvalidArgument(Concat("the emissions have ", classes,
                               " classes, but there are ", size(), " labels; ",
                               cause));
}

}  // namespace tfal::ctc
