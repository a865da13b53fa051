#include "tensorflow_addons_like/core/util/ctc/lattice/lattice.h"

#include <algorithm>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/lattice/arc_writer.h"

namespace tfal::ctc {

Lattice::Said Lattice::Read(const Arc& arc, const Labels& labels,
                            Respeller respeller) const {
  Said said;
  for (int32_t i = arc.last_token; i >= 0; i = tokens[i].previous) {
    said.tokens.push_back(tokens[i].token);
  }
  std::reverse(said.tokens.begin(), said.tokens.end());
  WordSplitter splitter(labels);
  ArcWriter writer(lexicon, std::move(respeller));
  int32_t first = -1;
  for (const Token& token : said.tokens) {
    const int32_t label = writer.Add(token, splitter, said.words);
    if (first < 0) first = label;
  }
  writer.Finish(splitter, said.words);
  said.after_space = lexicon == nullptr
                         ? arc.after_space
                         : first >= 0 && labels.spelling(first)[0] == ' ';
  said.text = FinishDraft(labels, splitter.draft());
  return said;
}

}  // namespace tfal::ctc
