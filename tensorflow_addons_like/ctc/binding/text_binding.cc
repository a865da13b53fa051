// What labels spell, and how texts are compared with them.
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

#include <tuple>

#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/keys.h"
#include "tensorflow_addons_like/core/util/ctc/text/segment/words.h"
#include "tensorflow_addons_like/core/util/ctc/text/spell/spelling.h"
#include "tensorflow_addons_like/ctc/binding/binding.h"

namespace tfal::python {
namespace {

using ctc::Keys;

nb::bytes BytesOf(std::string_view text) {
  return nb::bytes(text.data(), text.size());
}

// Returns a list of `of(label)`.
template <typename Of>
auto ForEachLabel(Of of) {
  return [of](const Keys& keys) {
    nb::list values;
    for (int label = 0; label < keys.labels().size(); ++label) {
      values.append(of(keys, label));
    }
    return values;
  };
}

std::tuple<std::string, bool> Write(const Keys& keys, std::string_view text) {
  const ctc::Alphabet& alphabet = keys.alphabet();
  std::u32string written;
  const auto fit =
      alphabet.Write(DecodeUtf8(text), {alphabet.is_turkic()}, written);
  return {EncodeUtf8(written), fit != ctc::Alphabet::Fit::kNone};
}

// Unlike Python's lower(), this makes one letter of İ.
std::string InLowerCase(std::string_view text) {
  return EncodeUtf8(ctc::InLowerCase(DecodeUtf8(text), /*turkic=*/false));
}

nb::list SpellWord(const Keys& keys, std::string_view word) {
  nb::list forms;
  for (const ctc::Spelling& form : ctc::SpellWord(keys, word)) {
    nb::list optional;
    for (const int32_t offset : form.optional) optional.append(offset);
    forms.append(nb::make_tuple(form.text, BytesOf(form.key),
                                nb::tuple(optional), form.has_break));
  }
  return forms;
}

nb::list SpellPhrase(const Keys& keys, std::string_view phrase) {
  nb::list spellings;
  for (const std::string& key : ctc::SpellPhrase(keys, phrase)) {
    spellings.append(key);
  }
  return spellings;
}

}  // namespace

void BindText(nb::module_& module) {
  nb::list blank_names;
  for (const std::string_view name : ctc::Labels::kBlankNames) {
    blank_names.append(name);
  }
  module.attr("BLANK_NAMES") = nb::tuple(blank_names);
  module.def("is_unspaced", [](uint32_t code) { return IsUnspaced(code); });
  module.def("is_spoken", &ctc::IsSpoken);
  module.def("caseless", &ctc::Caseless);
  module.def("in_lower_case", &InLowerCase);
  nb::enum_<CharacterKind>(module, "CharacterKind")
      .value("letter", CharacterKind::kLetter)
      .value("mark", CharacterKind::kMark)
      .value("digit", CharacterKind::kDigit)
      .value("punctuation", CharacterKind::kPunctuation)
      .value("symbol", CharacterKind::kSymbol)
      .value("space", CharacterKind::kSpace)
      .value("other", CharacterKind::kOther);
  module.def("kind_of", [](uint32_t code) { return KindOf(code); });

  nb::class_<Keys>(module, "Keys")
      .def(nb::init<const ctc::Labels&, bool>(), nb::keep_alive<1, 2>())
      .def_prop_ro("has_pieces",
                   [](const Keys& self) { return self.labels().has_pieces(); })
      .def_prop_ro(
          "break_follows",
          [](const Keys& self) { return self.labels().break_follows(); })
      .def("spellings", ForEachLabel([](const Keys& self, int label) {
             return BytesOf(self.labels().spelling(label));
           }))
      .def("specials", ForEachLabel([](const Keys& self, int label) {
             return self.labels().IsSpecial(label);
           }))
      .def("of_labels", ForEachLabel([](const Keys& self, int label) {
             return BytesOf(self.OfLabel(label));
           }))
      .def("of_word",
           [](const Keys& self, std::string_view text) {
             const Keys::Word word = self.OfWord(text);
             return std::make_tuple(BytesOf(word.key), word.exact,
                                    BytesOf(word.other_key));
           })
      .def("write", &Write)
      .def("fold_word", &Keys::FoldWord)
      .def("spell_word", &SpellWord)
      .def("spell_phrase", &SpellPhrase);
}

}  // namespace tfal::python
