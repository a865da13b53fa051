#include "tensorflow_addons_like/core/util/ctc/scoring/words/label_tokens.h"

#include <algorithm>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/model_index.h"
#include "tensorflow_addons_like/core/util/ctc/text/normalise/fold.h"

namespace tfal::ctc {
namespace {

constexpr char32_t kFirstNemoToken = 100;

std::vector<lm::WordId> TokensByName(const Labels& labels,
                                     const ModelIndex& index) {
  std::vector<lm::WordId> tokens(labels.size(), lm::kUnknownWord);
  for (int label = 0; label < labels.size(); ++label) {
    const std::string& name = labels.names()[label];
    const ModelIndex::Entry* entry = nullptr;
    if (label == labels.separator() || name == " ") {
      entry = index.Find("<space>");
    }
    if (entry == nullptr) entry = index.Find(name);
    if (entry != nullptr) tokens[label] = entry->word;
  }
  return tokens;
}

// NeMo's pieces are numbered without the blank.
std::vector<lm::WordId> TokensByNumber(const Labels& labels,
                                       const lm::Model& model) {
  std::vector<lm::WordId> tokens(labels.size(), lm::kUnknownWord);
  char32_t code = kFirstNemoToken;
  for (int label = 0; label < labels.size(); ++label) {
    if (label == labels.blank()) continue;
    tokens[label] = model.Find(EncodeUtf8(std::u32string(1, code++)));
  }
  return tokens;
}

// Only labels that spell something are scored.
size_t CountKnown(const Labels& labels, const std::vector<lm::WordId>& tokens) {
  size_t count = 0;
  for (int label = 0; label < labels.size(); ++label) {
    count +=
        !labels.spelling(label).empty() && tokens[label] != lm::kUnknownWord;
  }
  return count;
}

}  // namespace

bool MayBeFromNemo(const Labels& labels, const lm::Model& model) {
  bool has_common_piece = false;
  for (lm::WordId word = lm::kFirstOrdinaryWord; word < model.vocabulary_size();
       ++word) {
    const std::u32string token = DecodeUtf8(model.Spelling(word));
    if (token.size() != 1 || token[0] < kFirstNemoToken ||
        token[0] >= kFirstNemoToken + labels.size() - 1) {
      return false;
    }
    // Tells it from a model of the letters of some other script.
    has_common_piece |= token[0] < 0x100;
  }
  return has_common_piece;
}

LabelTokens::LabelTokens(const Labels& labels, const lm::Model& model,
                         std::vector<std::string>& warnings) {
  const bool folds = FoldsCase(labels, model);
  const ModelIndex index(model, [&](std::string_view token) {
    return Keys::Word{Composed(token, folds), true, ""};
  });
  tokens_ = TokensByName(labels, index);
  if (MayBeFromNemo(labels, model)) {
    std::vector<lm::WordId> numbered = TokensByNumber(labels, model);
    if (CountKnown(labels, numbered) > CountKnown(labels, tokens_)) {
      tokens_ = std::move(numbered);
    }
  }
  const size_t matched = CountKnown(labels, tokens_);
  size_t scored = 0;
  for (int label = 0; label < labels.size(); ++label) {
    scored += !labels.spelling(label).empty();
  }
  if (matched < kMinShareMatched * std::min(scored, index.entries().size())) {
    warnings.push_back(Concat(
        "the labels spell almost none of the language model's tokens (",
        matched, " of ", index.entries().size(),
        "); check that they belong together, and that lm_unit is right"));
  } else if (labels.separator() != Labels::kNoSeparator &&
             tokens_[labels.separator()] == lm::kUnknownWord &&
             index.entries().size() > 2 * matched) {
    warnings.push_back(
        "the language model has no token <space>, and most of its tokens are "
        "no labels, so lm_unit should probably be \"word\"");
  }
}

}  // namespace tfal::ctc
