#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"

#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {

std::string Caseless(std::string_view text) {
  std::u32string folded;
  for (const char32_t code : Nfd(DecodeUtf8(text))) {
    folded += FoldCase(code == U'’' ? '\'' : code);
  }
  return EncodeUtf8(Nfc(folded));
}

std::string Composed(std::string_view text, bool fold_case) {
  std::u32string codes = Nfc(DecodeUtf8(text));
  for (char32_t& code : codes) {
    if (fold_case) code = code == U'ς' ? U'σ' : ToLower(code);
  }
  return EncodeUtf8(codes);
}

std::u32string InLowerCase(std::u32string text, bool turkic) {
  const auto in_word = [&text](size_t at) {
    return at < text.size() && (ToLower(text[at]) != ToUpper(text[at]) ||
                                KindOf(text[at]) == CharacterKind::kMark);
  };
  for (size_t at = 0; at < text.size(); ++at) {
    char32_t& code = text[at];
    if (code == U'Σ' && in_word(at - 1) && !in_word(at + 1)) code = U'ς';
    code = code == 'I' && turkic ? U'ı' : ToLower(code);
  }
  return text;
}

std::string CollapseSpaces(std::string_view text) {
  std::string collapsed;
  bool space_due = false;
  for (const char byte : text) {
    if (byte == ' ' || (byte >= '\t' && byte <= '\r')) {
      space_due = !collapsed.empty();
      continue;
    }
    if (std::exchange(space_due, false)) collapsed.push_back(' ');
    collapsed.push_back(byte);
  }
  return collapsed;
}

}  // namespace tfal::ctc
