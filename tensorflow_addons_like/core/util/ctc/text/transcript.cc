#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

#include <utility>

#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/text/segment/words.h"

namespace tfal::ctc {
namespace {

bool NeedsJoiner(const Labels& labels, std::string_view draft, int label) {
  const std::string& next = labels.spelling(label);
  if (labels.joiner().empty() || draft.empty() || next.empty()) return false;
  return !(labels.has_boundary() && (draft.back() == ' ' || next[0] == ' ')) &&
         !EndsMidCharacter(draft);
}

}  // namespace

void ExtendDraft(const Labels& labels, const std::vector<Token>& tokens,
                 std::string& draft) {
  const bool collapse = labels.has_boundary();
  const std::string& joiner = labels.joiner();
  size_t size = draft.size();
  size_t room = size + tokens.size() * joiner.size();
  for (const Token& token : tokens) room += labels.spelling(token.label).size();
  draft.resize(room);
  char* const bytes = draft.data();
  char last = size == 0 ? ' ' : bytes[size - 1];
  for (const Token& token : tokens) {
    if (!joiner.empty() && NeedsJoiner(labels, {bytes, size}, token.label)) {
      size += joiner.copy(bytes + size, joiner.size());
    }
    for (const char byte : labels.spelling(token.label)) {
      bytes[size] = byte;
      size += !(collapse & (byte == ' ') & (last == ' '));
      last = byte;
    }
  }
  draft.resize(size);
}

std::string FinishDraft(const Labels& labels, std::string draft) {
  if (labels.has_boundary() && !draft.empty() && draft.back() == ' ') {
    draft.pop_back();
  }
  return labels.has_bytes() ? RepairUtf8(draft) : std::move(draft);
}

void WordSplitter::Add(const Token& token, std::vector<Word>& words) {
  BeginLabel(token.label);
  Write(labels_.spelling(token.label), token, words);
  EndLabel(words);
}

void WordSplitter::BeginLabel(int32_t label) {
  if (NeedsJoiner(labels_, draft_, label)) draft_ += labels_.joiner();
}

void WordSplitter::Write(std::string_view bytes, const Token& token,
                         std::vector<Word>& words) {
  for (const char byte : bytes) {
    if (byte == ' ' && labels_.has_boundary()) {
      EndWord(words);
      continue;
    }
    draft_.push_back(byte);
    pending_.push_back(token);
    TakeCharacters(false, words);
  }
}

void WordSplitter::EndLabel(std::vector<Word>& words) {
  const bool is_a_word = !labels_.has_boundary() || labels_.are_words();
  if (is_a_word && pending_.empty() && !AwaitsMarks()) CloseWord(words);
}

// Whether the open word is one letter, to which only marks may be added.
bool WordSplitter::AwaitsMarks() const {
  if (word_begin_ == word_end_ || labels_.are_words()) return false;
  std::string_view word = std::string_view(draft_).substr(word_begin_);
  return static_cast<uint8_t>(word[0]) >= 0x80 && labels_.joiner().empty() &&
         StandsWithMarks(TakeCharacter(word).code);
}

// Moves the pending characters into words. The last may wait for more bytes.
void WordSplitter::TakeCharacters(bool all, std::vector<Word>& words) {
  while (!pending_.empty()) {
    const size_t begin = draft_.size() - pending_.size();
    std::string_view rest = std::string_view(draft_).substr(begin);
    const Character character = TakeCharacter(rest);
    if (character.cut_short && !all) return;
    const bool alone = character.bytes.size() > 1 &&
                       IsUnspaced(character.code) && !labels_.are_words();
    if (AwaitsMarks() ? !ContinuesLetter(character.code) : alone) {
      CloseWord(words);
    }
    if (word_begin_ == word_end_) {
      word_begin_ = begin;
      start_ = end_ = pending_[0].start;
      log_confidence_ = 0;
    }
    word_end_ = begin + character.bytes.size();
    const auto last = pending_.begin() + character.bytes.size();
    for (auto token = pending_.begin(); token != last; ++token) {
      if (std::exchange(end_, token->end) != token->end) {
        log_confidence_ += token->log_confidence;
      }
    }
    pending_.erase(pending_.begin(), last);
    if (alone && !AwaitsMarks()) CloseWord(words);
  }
}

void WordSplitter::CloseWord(std::vector<Word>& words) {
  if (word_begin_ == word_end_) return;
  words.push_back({FinishDraft(labels_, draft_.substr(word_begin_,
                                                      word_end_ - word_begin_)),
                   start_, end_, std::exp(log_confidence_)});
  completed_size_ = word_begin_ = word_end_;
}

void WordSplitter::EndWord(std::vector<Word>& words) {
  TakeCharacters(true, words);
  CloseWord(words);
  if (labels_.has_boundary() && !draft_.empty() && draft_.back() != ' ') {
    draft_.push_back(' ');
  }
}

void WordSplitter::EndAtPause(bool may_space, std::vector<Word>& words) {
  TakeCharacters(true, words);
  // Any other character has left its word open.
  const bool after_unspaced =
      AwaitsMarks() || (word_begin_ == word_end_ && !labels_.are_words());
  CloseWord(words);
  if (may_space && !after_unspaced) EndWord(words);
}

std::vector<Word> SplitWords(const Labels& labels,
                             const std::vector<Token>& tokens) {
  std::vector<Word> words;
  WordSplitter splitter(labels);
  for (const Token& token : tokens) splitter.Add(token, words);
  splitter.EndWord(words);
  return words;
}

std::vector<Word> WordsOf(const Labels& labels, const Hypothesis& hypothesis) {
  return hypothesis.words ? *hypothesis.words
                          : SplitWords(labels, hypothesis.tokens);
}

}  // namespace tfal::ctc
