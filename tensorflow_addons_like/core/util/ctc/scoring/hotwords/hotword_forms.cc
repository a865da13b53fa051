#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_forms.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"
#include "tensorflow_addons_like/core/util/ctc/text/spell/spelling.h"

namespace tfal::ctc {
namespace {

// Writes `text` over the frames of `tokens`, each character over its share.
void Spread(std::string_view text, const std::vector<Token>& tokens,
            WordSplitter& out, std::vector<Word>& words) {
  const std::u32string characters = DecodeUtf8(text);
  for (size_t i = 0; i < characters.size(); ++i) {
    const size_t first = i * tokens.size() / characters.size();
    const size_t end = (i + 1) * tokens.size() / characters.size();
    Token share = tokens[first];
    for (size_t next = first + 1; next < end; ++next) {
      share.end = tokens[next].end;
      share.log_confidence += tokens[next].log_confidence;
    }
    out.Write(EncodeUtf8(characters.substr(i, 1)), share, words);
  }
}

// For each letter that has a case, whether it is a capital.
std::vector<bool> CapitalsOf(std::string_view text) {
  std::vector<bool> capitals;
  while (!text.empty()) {
    const Cases cases = CasesIn(TakeCharacter(text).bytes);
    if (cases.upper || cases.lower) capitals.push_back(cases.upper);
  }
  return capitals;
}

// "PARIS" has those of "Paris", but "paris" does not.
bool HasCapitalsOf(std::string_view listed, std::string_view heard) {
  const std::vector<bool> needed = CapitalsOf(listed), had = CapitalsOf(heard);
  return std::equal(needed.begin(), needed.end(), had.begin(), had.end(),
                    std::less_equal());
}

}  // namespace

WrittenForms::WrittenForms(const std::vector<Entry>& entries) {
  std::vector<std::string_view> keys;
  for (const Entry& entry : entries) keys.push_back(entry.key);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  const std::vector<Trie::Node> ends = trie_.Build(keys);
  auto entry = entries.begin();
  for (size_t i = 0; i < keys.size(); ++i) {
    const bool goes_on =
        i + 1 < keys.size() && keys[i + 1].substr(0, keys[i].size()) == keys[i];
    Node& node = trie_[ends[i]];
    node = {static_cast<int32_t>(texts_.size()), 0, !goes_on};
    for (; entry != entries.end() && entry->key == keys[i]; ++entry) {
      texts_.push_back(CollapseSpaces(entry->text));
      ++node.texts;
    }
  }
}

// Words without capitals are there too, or "MAIL" would match in "e-mail".
std::shared_ptr<const WrittenForms> WrittenForms::OfVocabulary(
    const std::vector<std::string>& words, const HotwordKeys& keys) {
  std::vector<Entry> entries;
  for (const std::string& word : words) {
    for (std::string& spelling : SpellPhrase(keys.cased(), word)) {
      std::string key = keys.OfSpelling(spelling);
      if (!key.empty())
        entries.push_back({std::move(key), std::move(spelling)});
    }
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](auto& a, auto& b) { return a.key < b.key; });
  return std::make_shared<const WrittenForms>(entries);
}

size_t WrittenForms::bytes() const {
  size_t bytes = trie_.bytes();
  for (const std::string& text : texts_) bytes += sizeof(text) + text.size();
  return bytes;
}

void Respeller::Add(const Token& token, WordSplitter& out,
                    std::vector<Word>& words) {
  if (!has_forms()) return out.Add(token, words);
  const std::string& spelling = keys_->labels().spelling(token.label);
  for (size_t i = 0; i < spelling.size(); ++i) {
    Hold({spelling[i], token, i == 0, i + 1 == spelling.size(), ""});
  }
  Release(false, out, words);
}

void Respeller::EndWord(WordSplitter& out, std::vector<Word>& words) {
  if (!has_forms()) return out.EndWord(words);
  if (held_.empty() || held_.back().value != ' ') {
    Hold({' ', Token(), false, false, ""});
  }
  Release(false, out, words);
}

void Respeller::Flush(WordSplitter& out, std::vector<Word>& words) {
  Decide(/*at_end=*/true);
  ending_ = HotwordKeys::kEdge;
  Release(true, out, words);
  after_edge_ = true;
}

void Respeller::Respell(Hypothesis& hypothesis) && {
  if (!has_forms()) return;
  WordSplitter splitter(keys_->labels());
  std::vector<Word>& words = hypothesis.words.emplace();
  for (const Token& token : hypothesis.tokens) Add(token, splitter, words);
  Flush(splitter, words);
  splitter.EndWord(words);
  hypothesis.text = FinishDraft(keys_->labels(), splitter.draft());
}

void Respeller::Hold(Byte byte) {
  undecided_.push_back(byte.value);
  held_.push_back(std::move(byte));
  Decide(/*at_end=*/false);
}

void Respeller::Decide(bool at_end) {
  std::string_view rest = undecided_;
  while (!rest.empty()) {
    std::optional<std::string> key = keys_->TakeKey(rest, ending_, at_end);
    if (!key) break;
    Byte& last = held_[held_.size() - rest.size() - 1];
    last.key = *std::move(key);
    if (last.ends_label && !keys_->labels().has_boundary()) last.key += ' ';
  }
  undecided_.erase(0, undecided_.size() - rest.size());
}

// Whether a phrase may begin with the character whose key held byte `at` has.
bool Respeller::MayBeginAt(size_t at) const {
  const std::string& key = held_[at].key;
  if (key.find_first_not_of(' ') == key.npos) return false;
  while (at > 0 && held_[at - 1].key.empty()) --at;
  return key[0] == ' ' ||
         (at == 0 ? after_edge_ : held_[at - 1].key.back() == ' ');
}

// Follows the held bytes from `first` on, down from `node`. For each key that
// they spell, shortest first, it calls `on_match` with the byte at which that
// ends and its node. Returns whether later bytes may spell another.
template <typename OnMatch>
bool Respeller::Walk(const WrittenForms& forms, WrittenForms::Trie::Node node,
                     size_t first, bool at_end, OnMatch on_match) const {
  using Trie = WrittenForms::Trie;
  node = forms.trie().Child(node, ' ');
  if (node == Trie::kRoot) return false;
  bool after_space = true;
  size_t end = first;  // After the last character that is no space.
  for (size_t i = first; i < held_.size() + at_end; ++i) {
    for (const char byte :
         i < held_.size() ? held_[i].key : std::string_view(" ")) {
      if (std::exchange(after_space, byte == ' ') && byte == ' ') continue;
      node = forms.trie().Child(node, byte);
      if (node == Trie::kRoot) return false;
      if (byte != ' ') end = i + 1;
      const WrittenForms::Node& reached = forms.trie()[node];
      if (reached.text >= 0) on_match(end, reached);
      if (reached.is_leaf) return false;
    }
  }
  return !at_end;
}

// The longest that begins at held byte `first`. Its size counts from byte 0,
// and is 0 unless it binds.
Respeller::Match Respeller::FindBond(size_t first, bool at_end) const {
  using Trie = WrittenForms::Trie;
  Match bond;
  size_t longest = 0;
  for (const WrittenForms* forms : forms_) {
    const Trie::Node top =
        forms->trie().Child(Trie::kRoot, WrittenForms::kBond);
    if (top == Trie::kRoot) continue;
    const auto take = [&](size_t end, const WrittenForms::Node& node) {
      if (end <= longest) return;
      longest = end;
      bond.size = forms->text(node.text).empty() ? end : 0;
    };
    bond.may_grow |= Walk(*forms, top, first, at_end, take);
  }
  return bond;
}

// The longest that begins with the first held character, and cuts no bond.
Respeller::Match Respeller::FindMatch(const WrittenForms& forms,
                                      bool at_end) const {
  Match match;
  size_t seen = 0, bonded = 0;  // The bonds that begin before `seen` end here.
  const auto take = [&](size_t end, const WrittenForms::Node& node) {
    for (; seen < end; ++seen) {
      if (!MayBeginAt(seen)) continue;
      const Match bond = FindBond(seen, at_end);
      bonded = std::max(bonded, bond.size);
      match.may_grow |= bond.may_grow;
    }
    if (bonded > end) return;
    match.size = end;
    match.text = &forms.text(node.text);
  };
  if (Walk(forms, WrittenForms::Trie::kRoot, 0, at_end, take)) {
    match.may_grow = true;
  }
  return match;
}

// The longest listed word that begins with the first held character. Unless it
// has the capitals of one of its listed forms, it becomes the first of them.
Respeller::Match Respeller::FitToVocabulary(bool at_end) {
  Match match;
  WrittenForms::Node word;
  match.may_grow = Walk(*vocabulary_, WrittenForms::Trie::kRoot, 0, at_end,
                        [&](size_t end, const WrittenForms::Node& node) {
                          match.size = end;
                          word = node;
                        });
  if (match.may_grow || match.size == 0) return match;
  std::string heard;
  for (size_t i = 0; i < match.size; ++i) heard += held_[i].value;
  for (int32_t i = 0; i < word.texts; ++i) {
    if (HasCapitalsOf(vocabulary_->text(word.text + i), heard)) return match;
  }
  const std::string& listed = vocabulary_->text(word.text);
  if (listed.size() != heard.size()) return {match.size, &listed};
  // Byte for byte, each label keeps its frames and its joiner.
  for (size_t i = 0; i < match.size; ++i) held_[i].value = listed[i];
  return match;
}

void Respeller::Release(bool at_end, WordSplitter& out,
                        std::vector<Word>& words) {
  while (held_.size() > undecided_.size()) {
    size_t size = 1;  // The first character's bytes.
    while (size < held_.size() && held_[size - 1].key.empty()) ++size;
    Match best;
    if (MayBeginAt(size - 1)) {
      const Match bond = FindBond(0, at_end);
      if (bond.may_grow) return;
      for (size_t i = 0; i < forms_.size() && bonded_ == 0; ++i) {
        const Match match = FindMatch(*forms_[i], at_end);
        if (match.may_grow) return;
        if (match.size > best.size) best = match;
      }
      if (best.size == 0 && vocabulary_ != nullptr) {
        best = FitToVocabulary(at_end);
        if (best.may_grow) return;
      }
      bonded_ = std::max(bonded_, bond.size);
    }
    if (best.size > 0) size = best.size;
    if (best.text != nullptr) WriteMatch(best, out, words);
    for (size_t i = 0; i < size && best.text == nullptr; ++i) {
      const Byte& byte = held_[i];
      if (byte.begins_label) out.BeginLabel(byte.token.label);
      out.Write({&byte.value, 1}, byte.token, words);
      if (byte.ends_label) out.EndLabel(words);
    }
    const std::string& last = held_[size - 1].key;
    after_edge_ = !last.empty() && last.back() == ' ';
    held_.erase(held_.begin(), held_.begin() + size);
    bonded_ -= std::min(bonded_, size);
  }
}

// Word for word if the counts agree, so that each keeps its own times.
void Respeller::WriteMatch(const Match& match, WordSplitter& out,
                           std::vector<Word>& words) const {
  const bool has_boundary = keys_->labels().has_boundary();
  std::vector<std::vector<Token>> spoken(1);
  std::vector<Token> all;
  for (size_t i = 0; i < match.size; ++i) {
    const Byte& byte = held_[i];
    if (byte.value == ' ' && has_boundary) {
      if (!spoken.back().empty()) spoken.emplace_back();
      continue;
    }
    for (std::vector<Token>* tokens : {&spoken.back(), &all}) {
      if (tokens->empty() || tokens->back().start != byte.token.start) {
        tokens->push_back(byte.token);
      }
    }
  }
  if (held_[0].begins_label) out.BeginLabel(held_[0].token.label);
  std::string_view text = *match.text;
  const size_t spaces = std::count(text.begin(), text.end(), ' ');
  if (spoken.size() != spaces + 1) spoken = {all};
  for (const std::vector<Token>& tokens : spoken) {
    const size_t size =
        &tokens == &spoken.back() ? text.size() : text.find(' ');
    Spread(text.substr(0, size), tokens, out, words);
    if (size == text.size()) break;
    out.EndWord(words);
    text.remove_prefix(size + 1);
  }
  if (held_[match.size - 1].ends_label) out.EndLabel(words);
}

}  // namespace tfal::ctc
