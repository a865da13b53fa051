#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_list.h"

#include <string_view>

namespace tfal::ctc {

WordList::WordList(const std::vector<ModelIndex::Entry>& words) {
  std::vector<std::string_view> keys;
  keys.reserve(words.size());
  for (const ModelIndex::Entry& word : words) keys.push_back(word.key);
  const std::vector<Node> ends = trie_.Build(keys);
  for (size_t i = 0; i < ends.size(); ++i) {
    trie_[ends[i]].word = words[i].word;
    for (Node node = ends[i];
         node != kWordStart && trie_[node].look_ahead < words[i].score;
         node = trie_.Parent(node)) {
      trie_[node].look_ahead = words[i].score;
    }
  }
}

std::optional<WordList> WordList::Open(const Bytes& memory, size_t word_count) {
  static_assert(sizeof(Prefix) == 8, "decoder files hold these");
  const auto is_valid = [word_count](const Prefix& prefix) {
    return (prefix.look_ahead < std::numeric_limits<float>::infinity()) &
           ((prefix.word < word_count) | (prefix.word == kNoWord));
  };
  WordList list;
  if (!list.trie_.Open(memory, is_valid)) return std::nullopt;
  return list;
}

}  // namespace tfal::ctc
