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
constexpr std::string_view kGoesOn = "@@";  // As in subword-nmt: "har@@ bour".
constexpr size_t kMaxJoinerBytes = 64;

bool StartsWith(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

bool EndsWith(std::string_view text, std::string_view end) {
  return text.size() >= end.size() &&
         text.substr(text.size() - end.size()) == end;
}

bool IsBracketed(std::string_view name) {
  return name.size() > 2 && ((name.front() == '<' && name.back() == '>') ||
                             (name.front() == '[' && name.back() == ']'));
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

// Whether the label is a piece with this marker, and not the marker alone.
bool IsMarked(std::string_view name, std::string_view marker) {
  if (name == marker) return false;
  // Some SentencePiece models put the marker last.
  if (marker == kSentencePiece) return name.find(marker) != name.npos;
  if (marker == kWordPiece || marker == kBytePair)
    return StartsWith(name, marker);
  if (marker == kGoesOn) return EndsWith(name, marker);
  // Any other stands for a space, as in "_the" or "the</w>". But the separator
  // "sp" does not make a piece of "spn", nor "|" of "||".
  const bool is_sign = !marker.empty() && marker != " " &&
                       !CasesIn(marker.substr(0, 1)).lower &&
                       !CasesIn(marker.substr(0, 1)).upper;
  return is_sign && (StartsWith(name, marker) || EndsWith(name, marker)) &&
         name.find_first_not_of(marker) != name.npos;
}

}  // namespace

Labels::Labels(std::vector<std::string> names, std::optional<int64_t> blank,
               const std::optional<std::string>& boundary, std::string joiner,
               bool is_separator)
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
  if (boundary_ && (is_separator || CountPieces(*boundary_) == 0)) {
    separator_ = Find(*boundary_);
    if (separator_ == kNoSeparator) {
      throw InvalidArgument(Concat(
          "word_boundary is \"", RepairUtf8(*boundary_),
          "\", which is neither a label other than the blank, nor a marker "
          "that the labels use, such as ▁, ## or @@"));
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
      "no label is the blank (\"\", <blank>, <blk>, <pad>, [pad] or <ctc>); "
      "give its index as `blank`, or add it if the labels leave it out");
}

int Labels::Find(std::string_view name) const {
  for (int label = 0; label < size(); ++label) {
    if (label != blank_ && names_[label] == name) return label;
  }
  return kNoSeparator;
}

int Labels::CountPieces(std::string_view marker) const {
  int count = 0;
  for (int label = 0; label < size(); ++label) {
    count += label != blank_ && IsMarked(names_[label], marker);
  }
  return count;
}

// A model of print has "|" because it has most of ASCII's 32 signs. One of
// speech may have as many, from untidy transcripts, but wav2vec2's tokenizer
// and fairseq's then add a label for the unknown.
bool Labels::HasSignsOfPrint() const {
  int signs = 0;
  for (const std::string& name : names_) {
    if (IsOneOf(name, {"<unk>", "[unk]"})) return false;
    if (name.size() != 1) continue;
    const CharacterKind kind = KindOf(name[0]);
    signs +=
        kind == CharacterKind::kPunctuation || kind == CharacterKind::kSymbol;
  }
  return signs > 16;
}

std::optional<std::string> Labels::FindBoundary() const {
  // Any scheme's pieces may happen to begin with another's marker.
  std::optional<std::string> commonest;
  int most = 0;
  for (const std::string_view marker :
       {kSentencePiece, kBytePair, kWordPiece, kGoesOn}) {
    if (const int count = CountPieces(marker); count > most) {
      most = count;
      commonest = marker;
    }
  }
  if (commonest) return commonest;
  // Beside a space, the last two are characters like any other.
  for (const std::string_view name : {" ", "<space>", "▁", "|"}) {
    if (name == "|" && HasSignsOfPrint()) break;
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
  return IsBracketed(name) && spellings_[label] != " ";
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
    } else if (marker == kGoesOn) {
      spelling = IsMarked(name, marker)
                     ? name.substr(0, name.size() - marker.size())
                     : name + " ";
    } else {
      const bool has_marker =
          marker == kBytePair || name == marker || IsMarked(name, marker);
      spelling = has_marker ? MarkerToSpace(name, marker) : name;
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
