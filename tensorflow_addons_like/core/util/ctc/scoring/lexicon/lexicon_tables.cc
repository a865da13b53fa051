#include "tensorflow_addons_like/core/util/ctc/scoring/lexicon/lexicon_tables.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/constants.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/scorer.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/model_index.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"

namespace tfal::ctc {
namespace {

constexpr float kNoScore = -std::numeric_limits<float>::infinity();

// Finds a word among a model's as it is spelled, or else in any case and form.
class ModelWords {
 public:
  explicit ModelWords(const lm::Model& model) : model_(model) {
    for (lm::WordId word = lm::kFirstOrdinaryWord;
         word < model.vocabulary_size(); ++word) {
      exact_.emplace(model.Spelling(word), word);
    }
  }

  lm::WordId Find(const std::string& word) {
    if (const auto found = exact_.find(word); found != exact_.end()) {
      return found->second;
    }
    const auto fold = [](auto of) {
      return Keys::Word{Caseless(of), true, ""};
    };
    if (!folded_) folded_.emplace(model_, fold);
    const ModelIndex::Entry* const entry = folded_->Find(word);
    return entry != nullptr ? entry->word : lm::kUnknownWord;
  }

 private:
  const lm::Model& model_;
  std::unordered_map<std::string_view, lm::WordId> exact_;
  std::optional<ModelIndex> folded_;
};

}  // namespace

struct LexiconTables::Entry {
  std::vector<int32_t> phones;
  Word word;
};

LexiconTables::LexiconTables(const Lexicon& lexicon, const Labels& labels,
                             const lm::Model* model)
    : phones_(lexicon, labels),
      word_labels_(std::make_shared<Labels>(Labels::OfWords(lexicon.words()))),
      after_word_(phones_.has_separator()) {
  if (!phones_.warning().empty()) warnings_.push_back(phones_.warning());
  std::vector<std::vector<int32_t>> alike(labels.size());
  for (int32_t label = 0; label < labels.size(); ++label) {
    alike[trie_.symbols.emplace_back(phones_.FirstAlike(label))].push_back(
        label);
  }
  for (const std::vector<int32_t>& members : alike) trie_.AddSymbol(members);
  trie_.lists_words = true;
  BuildTrie(ListEntries(lexicon, model));
}

std::vector<LexiconTables::Entry> LexiconTables::ListEntries(
    const Lexicon& lexicon, const lm::Model* model) {
  const std::vector<std::string>& words = lexicon.words();
  tokens_.assign(words.size() + 1, lm::kUnknownWord);
  if (model != nullptr) {
    ModelWords known(*model);
    for (size_t i = 0; i < words.size(); ++i)
      tokens_[i + 1] = known.Find(words[i]);
  }
  std::vector<Entry> entries;
  std::vector<bool> is_listed(words.size());
  int64_t listed = 0;
  for (const Lexicon::Entry& given : lexicon.entries()) {
    std::vector<int32_t> phones = phones_.LabelsOf(given);
    if (phones.empty()) continue;
    const lm::WordId token = tokens_[given.word + 1];
    const bool is_known = token != lm::kUnknownWord;
    if (!is_listed[given.word]) {
      is_listed[given.word] = true;
      ++listed;
      unknown_count_ += !is_known;
    }
    entries.push_back({std::move(phones),
                       {static_cast<int32_t>(given.word + 1), token,
                        static_cast<float>(std::log(given.probability)),
                        is_known ? model->UnigramScore(token) : kNoScore}});
  }
  if (model != nullptr) {
    const int64_t known = listed - unknown_count_;
    const int64_t fewer = std::min<int64_t>(
        listed, model->vocabulary_size() - lm::kFirstOrdinaryWord);
    if (known < kMinShareMatched * fewer) {
      warnings_.push_back(
          Concat("the language model has almost none of the lexicon's words (",
                 known, " of ", listed, "); check that they belong together"));
    }
  }
  return entries;
}

// Goes level by level. Sorted entries that share a node are neighbours, and
// those that end there come first, the likeliest in front.
void LexiconTables::BuildTrie(std::vector<Entry> entries) {
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) {
                     if (a.phones != b.phones) return a.phones < b.phones;
                     return std::tie(a.word.unigram, a.word.log_probability) >
                            std::tie(b.word.unigram, b.word.log_probability);
                   });
  struct Branch {
    size_t begin, end, depth;
    Node parent;
  };
  std::vector<Branch> branches(after_word_ + 1, {0, 0, 0, 0});
  branches[kBetweenWords].end = entries.size();
  int64_t surplus = 0;
  std::vector<std::vector<Node>> ends_of_word(tokens_.size());
  const auto overlaps = [&](const Entry& entry, Node node) {
    const std::vector<int32_t>& pauses = phones_.pauses();
    const std::vector<Node>& ends = ends_of_word[entry.word.label];
    for (size_t at = entry.phones.size(); !ends.empty() && --at > 0;) {
      node = branches[node].parent;
      if (std::binary_search(ends.begin(), ends.end(), node) &&
          (!phones_.has_separator() ||
           std::binary_search(pauses.begin(), pauses.end(),
                              entry.phones[at]))) {
        return true;
      }
    }
    return false;
  };
  for (Node node = 0; node < branches.size(); ++node) {
    auto [at, end, depth, parent] = branches[node];
    Prefix prefix = {static_cast<uint32_t>(words_.size()), kNoScore};
    // Pronunciations that differ only in their stress are one.
    std::unordered_set<int32_t> homophones;
    for (; at < end && entries[at].phones.size() == depth; ++at) {
      if (!homophones.insert(entries[at].word.label).second) continue;
      if (homophones.size() < kMaxWays) {
        words_.push_back(entries[at].word);
        words_.back().overlaps = overlaps(entries[at], node);
        ends_of_word[words_.back().label].push_back(node);
      } else {
        ++surplus;
      }
    }
    std::vector<SparseAutomaton::Arc> arcs;
    while (at < end) {
      const size_t begin = at;
      const int32_t phone = entries[at].phones[depth];
      for (; at < end && entries[at].phones[depth] == phone; ++at) {
        prefix.look_ahead =
            std::max(prefix.look_ahead, entries[at].word.unigram);
      }
      arcs.push_back({static_cast<uint32_t>(phone), Node(branches.size())});
      branches.push_back({begin, at, depth + 1, node});
    }
    if (!IsInWord(node)) {
      for (const uint32_t pause : phones_.pauses()) {
        arcs.push_back({pause, kBetweenWords});
      }
      std::sort(arcs.begin(), arcs.end(),
                [](auto a, auto b) { return a.symbol < b.symbol; });
    }
    trie_.AddState(!IsInWord(node));
    trie_.exits.push_back(homophones.empty() ? kNowhere : after_word_);
    for (const SparseAutomaton::Arc arc : arcs) trie_.AddArc(arc);
    prefixes_.push_back(prefix);
  }
  prefixes_.push_back({static_cast<uint32_t>(words_.size()), kNoScore});
  if (surplus > 0) {
    warnings_.push_back(Concat("of the words that sound alike only the ",
                               kMaxWays - 1, " likeliest can come out, so ",
                               surplus, " of the lexicon's never do"));
  }
}

float LexiconTables::UnknownScore(const lm::Model* model,
                                  double unknown_penalty) const {
  if (model == nullptr || unknown_count_ == 0) return kNoScore;
  return std::max(model->UnigramScore(lm::kUnknownWord), kLowestUnknownScore) -
         unknown_penalty - std::log(unknown_count_);
}

std::optional<Token> WordReader::Add(const Token& phone) {
  const LexiconTables::Node next = tables_->Follow(node_, phone.label);
  // A separator within a word has come twice.
  if (next == LexiconTables::kNowhere) return std::nullopt;
  if (!tables_->IsInWord(node_)) word_ = {0, phone.start, 0, 0};
  word_.log_confidence += phone.log_confidence;
  node_ = next;
  if (phone.way == 0 || phone.way >= tables_->Ways(node_)) return std::nullopt;
  word_.label = tables_->WordAt(node_, phone.way).label;
  word_.end = phone.end;
  node_ = tables_->after_word();
  return word_;
}

std::vector<Token> WordReader::ReadAll(const std::vector<Token>& phones) && {
  std::vector<Token> words;
  for (const Token& phone : phones) {
    if (const std::optional<Token> word = Add(phone)) words.push_back(*word);
  }
  return words;
}

}  // namespace tfal::ctc
