#include "tensorflow_addons_like/core/util/ctc/scoring/word_list.h"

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

}  // namespace tfal::ctc
