#include "tensorflow_addons_like/core/util/ctc/scoring/pattern/regex.h"

#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/unicode.h"

namespace tfal::ctc {
namespace {

void Require(bool holds, const char* fault) {
  if (!holds) throw InvalidArgument(Concat("the pattern ", fault));
}

}  // namespace

Regex::Regex(std::string source, std::string unspelled,
             std::vector<Range> ranges, SparseAutomaton automaton)
    : source_(std::move(source)),
      unspelled_(std::move(unspelled)),
      ranges_(std::move(ranges)),
      automaton_(std::move(automaton)) {
  Require(
      RepairUtf8(source_) == source_ && RepairUtf8(unspelled_) == unspelled_,
      "is not valid UTF-8");
  Require(!ranges_.empty() && automaton_.size() > 0, "has an empty table");
  for (size_t i = 0; i < ranges_.size(); ++i) {
    Require(i == 0 || ranges_[i - 1].first < ranges_[i].first,
            "has characters out of order");
    Require(ranges_[i].symbol < ranges_.size(), "has a class out of range");
  }
  for (SparseAutomaton::State state = 0; state < automaton_.size(); ++state) {
    int64_t last = -1;
    for (const auto [symbol, target] : automaton_.ArcsOf(state)) {
      Require(symbol > std::exchange(last, symbol), "has arcs out of order");
      Require(symbol < ranges_.size() && target < automaton_.size(),
              "has an arc out of range");
    }
  }
}

Bytes Regex::ToSection() const {
  SectionWriter out;
  out.WriteString(source_);
  out.WriteString(unspelled_);
  out.Write<uint32_t>(ranges_.size());
  for (const auto [first, symbol] : ranges_) {
    out.Write<uint32_t>(first);
    out.Write<uint32_t>(symbol);
  }
  out.Write<uint32_t>(automaton_.size());
  for (SparseAutomaton::State state = 0; state < automaton_.size(); ++state) {
    const SparseAutomaton::Arcs arcs = automaton_.ArcsOf(state);
    out.Write<uint8_t>(automaton_.Matches(state));
    out.Write<uint32_t>(arcs.last - arcs.first);
    for (const auto [symbol, target] : arcs) {
      out.Write<uint32_t>(symbol);
      out.Write<uint32_t>(target);
    }
  }
  return out.Finish();
}

Regex Regex::Read(SectionReader in) {
  constexpr size_t kPairSize = 2 * sizeof(uint32_t);
  std::string source(in.ReadString());
  std::string unspelled(in.ReadString());
  std::vector<Range> ranges(in.ReadCount(kPairSize));
  for (Range& range : ranges)
    range = {in.Read<uint32_t>(), in.Read<uint32_t>()};
  SparseAutomaton automaton;
  for (uint32_t states = in.ReadCount(1 + sizeof(uint32_t)); states > 0;
       --states) {
    const uint8_t matches = in.Read<uint8_t>();
    if (matches > 1) in.Fail("a flag is neither 0 nor 1");
    automaton.AddState(matches);
    for (uint32_t arcs = in.ReadCount(kPairSize); arcs > 0; --arcs) {
      automaton.AddArc({in.Read<uint32_t>(), in.Read<uint32_t>()});
    }
  }
  in.ExpectEnd();
  return Regex(std::move(source), std::move(unspelled), std::move(ranges),
               std::move(automaton));
}

}  // namespace tfal::ctc
