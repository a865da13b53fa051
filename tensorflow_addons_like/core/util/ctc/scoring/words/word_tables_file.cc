// The word tables as sections of a decoder's file, which spare a reader the
// work of building them. A reader that skips them gets the same decoder.
//
// From 1,000 words in the model or the vocabulary, a file also holds the tables
// that would otherwise be built on loading, and is larger and quicker to open.
// A reader builds its own tables if their revision is not its own, or the
// checksum of its labels' keys differs. A key is a text in the form in which
// words are compared. A lexicon's tables are always built, and so is the graph
// of a vocabulary.
//
// - `w.survey`: `u32` kRevision; a flag, set if keys fold case; the CRC-32C
//   of the labels' keys, each ended by a zero byte; a string of the first bytes
//   of unspaced words; the list of marks within words; a list of the marks that
//   the model has, each with its `u32` word; the list of warnings. With a word
//   model, 256 bytes that give each byte its 6-bit symbol, and a list of `u32`
//   pairs: three symbols, and how often the words have them in a row.
// - `w.trie`: The words' keys as a double array, searched in place. A cell is a
//   `u32` base, the `u32` parent, the `f32` best unigram score of the words
//   that begin so, and the `u32` word that ends there or 2³² − 1. A child lies
//   at base + byte, modulo 2³², if that cell names the parent. Cell 0 is the
//   root, cell 1 stands for what begins no word, and the last is free.

#include "tensorflow_addons_like/core/util/base/crc32c.h"
#include "tensorflow_addons_like/core/util/base/unicode.h"
#include "tensorflow_addons_like/core/util/ctc/scoring/words/word_tables.h"

namespace tfal::ctc {
namespace {

constexpr std::string_view kTrieTag = "w.trie";
constexpr std::string_view kSurveyTag = "w.survey";

// Raise it with any change to what the tables hold for a given decoder, so that
// files with the old ones get the correction too.
constexpr uint32_t kRevision = 5;

// A build with other Unicode tables may compare the labels in other forms.
uint32_t ChecksumOf(const Keys& keys) {
  std::string all;
  for (int label = 0; label < keys.labels().size(); ++label) {
    all += keys.OfLabel(label) + '\0';
  }
  return Crc32c(all);
}

template <typename Strings>
void WriteStrings(const Strings& strings, SectionWriter& out) {
  out.Write<uint32_t>(strings.size());
  for (const std::string& text : strings) out.WriteString(text);
}

WordSurvey ReadSurvey(SectionReader& in, size_t word_count) {
  WordSurvey survey;
  for (const char lead : in.ReadString()) survey.unspaced_leads.insert(lead);
  for (uint32_t left = in.ReadCount(sizeof(uint32_t)); left > 0; --left) {
    survey.marks_in_words.emplace(in.ReadString());
  }
  for (uint32_t left = in.ReadCount(sizeof(uint32_t)); left > 0; --left) {
    lm::WordId& word = survey.mark_tokens[std::string(in.ReadString())];
    word = in.Read<uint32_t>();
    if (word >= word_count) in.Fail("a mark's word is out of range");
  }
  return survey;
}

}  // namespace

void WordTables::WriteSurvey(const Keys& keys, const WordSurvey& survey) {
  SectionWriter out;
  out.Write<uint32_t>(kRevision);
  out.Write<uint8_t>(keys.folds_case());
  out.Write<uint32_t>(ChecksumOf(keys));
  out.WriteString(
      std::string(survey.unspaced_leads.begin(), survey.unspaced_leads.end()));
  WriteStrings(survey.marks_in_words, out);
  out.Write<uint32_t>(survey.mark_tokens.size());
  for (const auto& [mark, word] : survey.mark_tokens) {
    out.WriteString(mark);
    out.Write<uint32_t>(word);
  }
  WriteStrings(warnings_, out);
  if (spelling_model_) spelling_model_->Write(out);
  survey_ = out.Finish();
}

void WordTables::AddTo(ContainerWriter& file) const {
  if (survey_.size() == 0 || kHostIsBigEndian) return;
  file.Add(kSurveyTag, survey_);
  file.Add(kTrieTag, list_->memory());
}

bool WordTables::Read(const ContainerReader& file, const Labels& labels,
                      const lm::Model* word_model) {
  if (!file.Has(kSurveyTag) || kHostIsBigEndian) return false;
  SectionReader in = file.Section(kSurveyTag);
  if (in.Read<uint32_t>() != kRevision) return false;
  const Keys keys(labels, in.Read<uint8_t>());
  if (in.Read<uint32_t>() != ChecksumOf(keys)) return false;

  const size_t word_count =
      word_model ? word_model->vocabulary_size() : lm::kFirstOrdinaryWord;
  const WordSurvey survey = ReadSurvey(in, word_count);
  warnings_.resize(in.ReadCount(sizeof(uint32_t)));
  for (std::string& warning : warnings_) warning = RepairUtf8(in.ReadString());
  if (word_model != nullptr) spelling_model_.emplace(in);
  in.ExpectEnd();
  list_ = WordList::Open(file.Contents(kTrieTag), word_count);
  if (!list_) file.Section(kTrieTag).Fail("these are not the cells of a trie");
  segmentations_.emplace(keys, *list_, spelling_model_, survey, is_closed_,
                         marks_pass());
  survey_ = file.Contents(kSurveyTag);
  return true;
}

}  // namespace tfal::ctc
