// From an arc's tokens to its words, through any lexicon and written forms.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_LATTICE_ARC_WRITER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_LATTICE_ARC_WRITER_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/scoring/hotwords/hotword_forms.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/lexicon/lexicon_tables.h"
#include "tensorflow_addons_like/core/util/ctc/text/transcript.h"

namespace tfal::ctc {

class ArcWriter {
 public:
  ArcWriter(const LexiconTables* lexicon, Respeller respeller)
      : respeller_(std::move(respeller)) {
    if (lexicon != nullptr) reader_.emplace(*lexicon);
  }

  bool is_holding() const { return respeller_.is_holding(); }
  // Returns the label that it wrote, or -1.
  int32_t Add(const Token& token, WordSplitter& out, std::vector<Word>& words) {
    const std::optional<Token> read = reader_ ? reader_->Add(token) : token;
    if (read) respeller_.Add(*read, out, words);
    return read ? read->label : -1;
  }
  void Finish(WordSplitter& out, std::vector<Word>& words) {
    respeller_.Flush(out, words);
    out.EndWord(words);
  }

 private:
  std::optional<WordReader> reader_;
  Respeller respeller_;
};

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_LATTICE_ARC_WRITER_H_
