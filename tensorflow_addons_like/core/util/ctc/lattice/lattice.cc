#include "tensorflow_addons_like/core/util/ctc/lattice/lattice.h"

#include <algorithm>
#include <utility>

#include "tensorflow_addons_like/core/util/ctc/lattice/arc_writer.h"

namespace tfal::ctc {

std::vector<Token> Lattice::TokensOf(const Arc& arc) const {
  std::vector<Token> own;
  for (int32_t i = arc.last_token; i >= 0; i = tokens[i].previous) {
    own.push_back(tokens[i].token);
  }
  std::reverse(own.begin(), own.end());
  return own;
}

void Lattice::CountDiscards(const BestClasses& classes) {
  best_classes_ = classes;
  arriving_.assign(nodes, -1);
  leaving_.assign(nodes, -1);
  std::vector<double> through(nodes, 0);
  through[0] = 1;
  const auto mass = [&](int32_t arc) {
    return arc < 0 ? -1 : through[arcs[arc].source] * arcs[arc].probability;
  };
  for (size_t i = 0; i < arcs.size(); ++i) {
    through[arcs[i].target] += mass(i);
    for (int32_t* best :
         {&arriving_[arcs[i].target], &leaving_[arcs[i].source]}) {
      if (mass(i) > mass(*best)) *best = i;
    }
  }
}

// The arc's own, and on each side those up to the next that writes.
std::vector<Token> Lattice::TokensAround(const Arc& arc) const {
  std::vector<Token> around = TokensOf(arc);
  const auto add = [&](int32_t neighbour, bool is_before) {
    if (neighbour < 0) return false;
    const std::vector<Token> more = TokensOf(arcs[neighbour]);
    around.insert(is_before ? around.begin() : around.end(), more.begin(),
                  more.end());
    return std::none_of(more.begin(), more.end(), [&](const Token& token) {
      return best_classes_->Writes(token);
    });
  };
  for (int32_t i = arriving_[arc.source]; add(i, true);) {
    i = arriving_[arcs[i].source];
  }
  for (int32_t i = leaving_[arc.target]; add(i, false);) {
    i = leaving_[arcs[i].target];
  }
  return around;
}

Lattice::Said Lattice::Read(const Arc& arc, const Labels& labels,
                            Respeller respeller) const {
  Said said;
  said.tokens = TokensOf(arc);
  WordSplitter splitter(labels);
  ArcWriter writer(lexicon, std::move(respeller));
  int32_t first = -1;
  for (const Token& token : said.tokens) {
    const int32_t label = writer.Add(token, splitter, said.words);
    if (first < 0) first = label;
  }
  writer.Finish(splitter, said.words);
  if (best_classes_) {
    const std::vector<Token> around = TokensAround(arc);
    for (Word& word : said.words) {
      for (const Discard& discard : best_classes_->Discount(around, word)) {
        said.discards.push_back(discard);
      }
    }
  }
  said.after_space = lexicon == nullptr
                         ? arc.after_space
                         : first >= 0 && labels.spelling(first)[0] == ' ';
  said.text = FinishDraft(labels, splitter.draft());
  return said;
}

}  // namespace tfal::ctc
