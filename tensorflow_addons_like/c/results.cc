// The functions of tfal.h that read results.
#include <utility>

#include "tensorflow_addons_like/c/boundary.h"
#include "tensorflow_addons_like/c/handles.h"

namespace tfal::c {
namespace {

// They point into `words`.
std::vector<tfal_word> ViewsOf(const std::vector<ctc::Word>& words) {
  std::vector<tfal_word> views;
  views.reserve(words.size());
  for (const ctc::Word& word : words) {
    views.push_back({word.text.c_str(), word.text.size(), word.start, word.end,
                     word.confidence});
  }
  return views;
}

const tfal_word* WordAt(const std::vector<tfal_word>& words, size_t index) {
  return index < words.size() ? &words[index] : nullptr;
}

tfal_status ReadText(tfal_partial* partial,
                     std::optional<std::string> tfal_partial::* cache,
                     std::string (ctc::Partial::*build)() const,
                     const char** text, size_t* size, tfal_error* error) {
  const auto body = [&] {
    std::optional<std::string>& kept = Require(partial, "partial")->*cache;
    Require(text, "text");
    if (!kept) kept = (partial->core.*build)();
    *text = kept->c_str();
    if (size) *size = kept->size();
  };
  return Guard(error, body, text, size);
}

}  // namespace

void AddLine(std::string_view line, std::string& lines) {
  if (!line.empty() && !lines.empty()) lines += '\n';
  lines += line;
}

std::unique_ptr<tfal_result> MakeResult(const ctc::Decoder& decoder,
                                        std::vector<ctc::Hypothesis> found,
                                        std::string warning) {
  auto first = std::make_unique<tfal_result>();
  AddLine(found[0].warning, warning);
  first->warning = std::move(warning);
  first->others.resize(found.size() - 1);
  for (size_t i = 0; i < found.size(); ++i) {
    tfal_result& result = i == 0 ? *first : first->others[i - 1];
    result.core = std::move(found[i]);
    result.core.words = WordsOf(decoder.labels(), result.core);
    result.words = ViewsOf(*result.core.words);
    for (const ctc::Token& token : result.core.tokens) {
      result.labels.push_back(token.label);
    }
    if (i < first->others.size()) result.next = &first->others[i];
  }
  return first;
}

std::unique_ptr<tfal_partial> MakePartial(ctc::Partial found,
                                          std::string warning) {
  AddLine(found.warning(), warning);
  auto partial = std::make_unique<tfal_partial>(
      tfal_partial{std::move(found), {}, std::move(warning)});
  partial->new_words = ViewsOf(partial->core.new_words());
  return partial;
}

}  // namespace tfal::c

void tfal_result_free(tfal_result* result) { delete result; }

const char* tfal_result_text(const tfal_result* result) {
  return result ? result->core.text.c_str() : "";
}

size_t tfal_result_text_size(const tfal_result* result) {
  return result ? result->core.text.size() : 0;
}

double tfal_result_score(const tfal_result* result) {
  return result ? result->core.score : tfal::ctc::kImpossible;
}

size_t tfal_result_word_count(const tfal_result* result) {
  return result ? result->words.size() : 0;
}

const tfal_word* tfal_result_word(const tfal_result* result, size_t index) {
  return result ? tfal::c::WordAt(result->words, index) : nullptr;
}

size_t tfal_result_label_count(const tfal_result* result) {
  return result ? result->labels.size() : 0;
}

const int32_t* tfal_result_labels(const tfal_result* result) {
  return result ? result->labels.data() : nullptr;
}

const tfal_result* tfal_result_next(const tfal_result* result) {
  return result ? result->next : nullptr;
}

const char* tfal_result_warning(const tfal_result* result) {
  return result ? result->warning.c_str() : "";
}

void tfal_partial_free(tfal_partial* partial) { delete partial; }

tfal_status tfal_partial_text(tfal_partial* partial, const char** text,
                              size_t* size, tfal_error* error) {
  return tfal::c::ReadText(partial, &tfal_partial::text,
                           &tfal::ctc::Partial::Text, text, size, error);
}

tfal_status tfal_partial_stable(tfal_partial* partial, const char** text,
                                size_t* size, tfal_error* error) {
  return tfal::c::ReadText(partial, &tfal_partial::stable,
                           &tfal::ctc::Partial::Stable, text, size, error);
}

size_t tfal_partial_new_word_count(const tfal_partial* partial) {
  return partial ? partial->new_words.size() : 0;
}

const tfal_word* tfal_partial_new_word(const tfal_partial* partial,
                                       size_t index) {
  return partial ? tfal::c::WordAt(partial->new_words, index) : nullptr;
}

int64_t tfal_partial_silent_frames(const tfal_partial* partial) {
  return partial ? partial->core.silent_frames() : 0;
}

const char* tfal_partial_warning(const tfal_partial* partial) {
  return partial ? partial->warning.c_str() : "";
}
