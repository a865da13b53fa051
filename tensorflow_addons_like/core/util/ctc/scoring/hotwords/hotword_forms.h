// Writes hotwords as they were given: "koober netties." becomes "Kubernetes.".
// It also gives a vocabulary's words their capitals. It works on a search's
// result, and changes no score.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_FORMS_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_FORMS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/base/byte_trie.h"
#include "tensorflow_addons_like/core/util/ctc/text/segment/hotword_keys.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal::ctc {

// What to write for each key. Immutable.
class WrittenForms {
 public:
  // Before a key, it makes that one a bond's. See hotwords.h. The text is empty
  // if the bond binds.
  static constexpr char kBond = '&';
  struct Entry {
    std::string key;  // From HotwordKeys::OfSpelling.
    std::string text;
  };
  struct Node {
    int32_t text = -1;     // The index of the first, if a key ends here.
    int32_t texts = 0;     // How many that key has.
    bool is_leaf = false;  // Whether no key goes on.
  };
  using Trie = ByteTrie<Node>;

  // The keys are sorted.
  explicit WrittenForms(const std::vector<Entry>& entries);
  // Each word as the labels spell it, in each case that is listed.
  static std::shared_ptr<const WrittenForms> OfVocabulary(
      const std::vector<std::string>& words, const HotwordKeys& keys);

  const Trie& trie() const { return trie_; }
  const std::string& text(int32_t index) const { return texts_[index]; }
  size_t bytes() const;

 private:
  Trie trie_;
  std::vector<std::string> texts_;
};

// Stands between tokens and a WordSplitter, and holds back the characters that
// may yet turn out to be a hotword. The match that begins first wins, and then
// the longest. None begins or ends inside a bond. It is cheap to copy.
class Respeller {
 public:
  Respeller() = default;  // It changes nothing.
  // Of equal matches, that of the earlier `forms` wins. Where there is none, a
  // word of `vocabulary`, which may be null, gets the capitals that it lacks.
  // All must outlive it.
  Respeller(const HotwordKeys& keys, std::vector<const WrittenForms*> forms,
            const WrittenForms* vocabulary = nullptr)
      : keys_(&keys), forms_(std::move(forms)), vocabulary_(vocabulary) {}

  bool has_forms() const { return !forms_.empty() || vocabulary_ != nullptr; }
  bool is_holding() const { return !held_.empty(); }

  // As the splitter's own methods.
  void Add(const Token& token, WordSplitter& out, std::vector<Word>& words);
  void EndWord(WordSplitter& out, std::vector<Word>& words);
  // Holds back nothing, as at the end of the text.
  void Flush(WordSplitter& out, std::vector<Word>& words);

  // Sets the text and the words of a finished search's result.
  void Respell(Hypothesis& hypothesis) &&;

 private:
  // A label's byte. The one that completes a character has that one's key.
  struct Byte {
    char value;
    Token token;
    bool begins_label;
    bool ends_label;
    std::string key;
  };
  struct Match {
    size_t size = 0;                    // In held bytes.
    const std::string* text = nullptr;  // Null if the bytes stay as they are.
    bool may_grow = false;
  };

  void Hold(Byte byte);
  void Decide(bool at_end);
  bool MayBeginAt(size_t at) const;
  template <typename OnMatch>
  bool Walk(const WrittenForms& forms, WrittenForms::Trie::Node node,
            size_t first, bool at_end, OnMatch on_match) const;
  Match FindBond(size_t first, bool at_end) const;
  Match FindMatch(const WrittenForms& forms, bool at_end) const;
  Match FitToVocabulary(bool at_end);
  void Release(bool at_end, WordSplitter& out, std::vector<Word>& words);
  void WriteMatch(const Match& match, WordSplitter& out,
                  std::vector<Word>& words) const;

  const HotwordKeys* keys_ = nullptr;
  std::vector<const WrittenForms*> forms_;
  const WrittenForms* vocabulary_ = nullptr;
  std::vector<Byte> held_;
  std::string undecided_;  // The last held bytes, until their keys are known.
  HotwordKeys::Ending ending_ = HotwordKeys::kEdge;  // Before those.
  size_t bonded_ = 0;  // The first held bytes, of a bond that began earlier.
  bool after_edge_ = true;  // Whether the released keys end in a space.
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_SCORING_HOTWORDS_HOTWORD_FORMS_H_
