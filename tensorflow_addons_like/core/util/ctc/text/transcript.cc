#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

#include <utility>

namespace tfal::ctc {

void ExtendDraft(const Labels& labels, const std::vector<Token>& tokens,
                 std::string& draft) {
  const bool collapse = labels.has_boundary();
  size_t size = draft.size();
  size_t room = size;
  for (const Token& token : tokens) room += labels.spelling(token.label).size();
  draft.resize(room);
  char* const bytes = draft.data();
  char last = size == 0 ? ' ' : bytes[size - 1];
  for (const Token& token : tokens) {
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
  bool counted = false;
  for (const char byte : labels_.spelling(token.label)) {
    if (byte == ' ' && labels_.has_boundary()) {
      EndWord(words);
      counted = false;
      continue;
    }
    if (draft_.size() == word_begin_) {
      start_ = token.start;
      log_confidence_ = 0;
    }
    if (!std::exchange(counted, true)) log_confidence_ += token.log_confidence;
    end_ = token.end;
    draft_.push_back(byte);
  }
  if (!labels_.has_boundary() &&
      !(labels_.has_bytes() && EndsMidCharacter(draft_))) {
    EndWord(words);
  }
}

void WordSplitter::EndWord(std::vector<Word>& words) {
  if (draft_.size() == word_begin_) return;
  words.push_back({FinishDraft(labels_, draft_.substr(word_begin_)), start_,
                   end_, std::exp(log_confidence_)});
  if (labels_.has_boundary()) draft_.push_back(' ');
  word_begin_ = draft_.size();
}

std::vector<Word> SplitWords(const Labels& labels,
                             const std::vector<Token>& tokens) {
  std::vector<Word> words;
  WordSplitter splitter(labels);
  for (const Token& token : tokens) splitter.Add(token, words);
  splitter.EndWord(words);
  return words;
}

}  // namespace tfal::ctc
